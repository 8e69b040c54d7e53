# The figures of Liang et al. (2021), by table number.
# A row holds each measure for the first direction, then each for the second, and so on.

# Test sets of BConTrasT and BMELD.
2:
  directions: [en-de, de-en, en-zh, zh-en]
  measures: [bleu, ter]
  base:
    pretrained: [40.02, 42.5, 48.38, 33.4, 21.40, 72.4, 18.52, 59.1]
    transformer: [58.43, 26.7, 59.57, 26.2, 25.22, 62.8, 21.59, 56.7]
    doc-transformer: [58.15, 27.1, 59.46, 25.7, 24.76, 63.4, 20.61, 59.8]
    dia-transformer: [58.33, 26.8, 59.09, 26.2, 24.96, 63.7, 20.49, 60.1]
    v-transformer: [58.74, 26.3, 58.67, 27.0, 26.82, 60.6, 21.86, 56.3]
    cpcc-paper: [60.13, 25.4, 61.05, 24.9, 27.55, 60.1, 22.50, 55.7]
  big:
    pretrained: [40.53, 42.2, 49.90, 33.3, 22.81, 69.6, 19.58, 57.7]
    transformer: [59.01, 26.0, 59.98, 25.9, 26.95, 60.7, 22.15, 56.1]
    doc-transformer: [58.61, 26.5, 59.98, 25.4, 26.45, 62.6, 21.38, 57.7]
    dia-transformer: [58.68, 26.8, 59.63, 26.0, 26.72, 62.4, 21.09, 58.1]
    v-transformer: [58.70, 26.2, 60.01, 25.7, 27.52, 60.3, 22.24, 55.9]
    cpcc-paper: [60.23, 25.6, 61.45, 24.8, 28.98, 59.0, 22.98, 54.6]

# Ablations on the dev set of BConTrasT.
3:
  directions: [en-de, de-en]
  measures: [bleu, ter]
  base:
    cpcc-paper: [60.96, 24.6, 62.09, 24.5]
    w/o role: [60.56, 25.1, 61.42, 24.8]
    w/o coherence: [60.50, 25.2, 61.65, 25.1]
    w/o consistency: [60.39, 25.1, 61.38, 26.0]
    w/o role, coherence: [59.64, 25.8, 60.65, 25.8]
    w/o role, consistency: [59.61, 25.9, 60.62, 25.7]
    w/o coherence, consistency: [60.24, 25.1, 61.18, 24.9]
    w/o all: [58.95, 26.1, 59.82, 26.1]

# Similarity to the 1st, 2nd and 3rd preceding utterance.
4:
  directions: [de-en]
  measures: ["1", "2", "3"]
  base:
    pretrained: [0.6502, 0.6037, 0.5659]
    transformer: [0.6587, 0.6104, 0.5714]
    doc-transformer: [0.6569, 0.6093, 0.5713]
    dia-transformer: [0.6553, 0.6084, 0.5709]
    v-transformer: [0.6602, 0.6122, 0.5751]
    cpcc-paper: [0.6660, 0.6190, 0.5814]
    reference: [0.6663, 0.6190, 0.5795]

# The first stage on newstest2019.
6:
  directions: [en-de, de-en, en-zh, zh-en]
  measures: [bleu]
  base:
    pretrained: [39.88, 40.72, 32.55, 24.42]
    v-transformer: [40.01, 41.36, 32.90, 25.77]
  big:
    pretrained: [41.35, 41.56, 33.85, 24.86]
    v-transformer: [41.40, 41.67, 33.90, 26.46]

# Running times, on 8 V100s for pretraining and 2 for fine-tuning.
7:
  directions: [en-de, de-en, en-zh, zh-en]
  measures: [hours]
  base:
    pretraining: [120, 168, 96, 84]
    fine-tuning: [4, 5, 3, 2]
  big:
    pretraining: [240, 288, 168, 144]
    fine-tuning: [4.5, 5.5, 4, 2.5]
