# For comparing settings and systems on a CPU.
data: {vocabulary_size: 6000, held_out_pairs: 100, vocabulary_sample_pairs: 200000}
model: {size: tiny}
pretrain:
  steps: 900
  batch_tokens: 2048
  micro_batch_tokens: 1024
  learning_rate: 0.005
  warmup_steps: 100
  dropout: 0.0
  kl_steps: 450
finetune:
  steps: 250
  batch_tokens: 2048
  micro_batch_tokens: 1024
  optimizer: muon
  learning_rate: 0.005
  warmup_steps: 20
  kl_steps: 1250  # As in the paper, the KL weight ends at 0.2.
  validate_steps: 250
