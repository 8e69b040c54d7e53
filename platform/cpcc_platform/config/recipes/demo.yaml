# The synthetic sample, in a few minutes on two cores.
data: {vocabulary_size: 1024, row_tokens: 64, held_out_pairs: 100}
model: {size: tiny}
pretrain:
  steps: 160
  batch_tokens: 1024
  micro_batch_tokens: 512
  learning_rate: 0.006
  warmup_steps: 30
  dropout: 0.0
finetune:
  steps: 700
  batch_tokens: 1024
  micro_batch_tokens: 512
  optimizer: muon
  learning_rate: 0.004
  warmup_steps: 20
  kl_steps: 50
  validate_steps: 700
  checkpoint_steps: 200
  dropout: 0.0
