# Every table on two cores, with tiny models.
recipes: [tiny]
beside_paper: true
corpora:
  - parallel: [parallel/en-de]
    train: [bcontrast/train.json]
    dev: bcontrast/dev.json
    test: bcontrast/test1_corpus-with_gold_references.json
    sentence_tests: {en-de: newstest2019/newstest2019.en-de.*, de-en: newstest2019/newstest2019.de-en.*}
    ablations: true
  - parallel: [parallel/en-zh]
    train: [bmeld/train_sent_emo.csv]
    dev: bmeld/dev_sent_emo.csv
    test: bmeld/test_sent_emo.csv
    sentence_tests: {en-zh: newstest2019/newstest2019.en-zh.*, zh-en: newstest2019/newstest2019.zh-en.*}
