# The papers' data and settings, for a GPU. `mindgloss check` says where each file comes from.

generated_data: false
generate: {}

pictures:
  seen: {path: data/raw/ilsvrc, layout: ilsvrc2012_train} # or Kaggle's folder, with kaggle_train
  unseen: {path: data/raw/ilsvrc, layout: ilsvrc2010_unseen_test} # the paper does not say; or ilsvrc2010_unseen_val
  coco: {path: data/raw/coco}
  bold5000: {path: data/raw/BOLD5000_Stimuli.zip, only: Presented_Stimuli/}

backbones:
  resnet152: {model: resnet152.tv_in1k}
  vgg16: {model: vgg16.tv_in1k}

features:
  seen: {pictures: seen, backbone: resnet152}
  unseen: {pictures: unseen, backbone: resnet152}
  coco: {pictures: coco, backbone: vgg16}
  bold5000: {pictures: bold5000, backbone: vgg16}
  bold5000_resnet: {pictures: bold5000, backbone: resnet152}

own_features: {}

words:
  corpora:
    wikipedia: {path: data/raw/enwiki-latest-pages-articles.xml.bz2, form: wikipedia}
  word2vec:
    wikipedia: {corpus: wikipedia, dimensions: 300, window: 10, min_count: 20, epochs: 2, repeatable: false}
  pretrained: {}

zeroshot:
  seen: seen
  unseen: unseen
  backbones: [resnet152]
  default: ours
  models:
    name_only: {kind: dem, encoder: name_only, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    definition_only: {kind: dem, encoder: definition_only, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    simple_average: {kind: dem, encoder: simple_average, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    deep_average: {kind: dem, encoder: deep_average, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    attention: {kind: dem, encoder: attention, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    lstm: {kind: dem, encoder: lstm, backbone: resnet152, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    ours:
      kind: kernel
      backbone: resnet152
      vectors: wikipedia
      sentences:
        - {encoder: sentence-transformers/all-mpnet-base-v2, text: definition, weight: 1.5}
        - {encoder: sentence-transformers/all-mpnet-base-v2, text: name, weight: 1.0}
        - {encoder: sentence-transformers/sentence-t5-base, text: family, weight: 1.5}
      word_weight: 0.6
      ancestor_weight: 0.6
      picture_weight: 0.3
      power: 0.65

caption:
  datasets:
    coco:
      path: data/raw/coco
      train: annotations_trainval2014.zip/annotations/captions_train2014.json
      val: annotations_trainval2014.zip/annotations/captions_val2014.json
      karpathy: caption_datasets.zip/dataset_coco.json # without it, val2014 is divided into validation and test
  default: ours
  models:
    nic: {kind: nic, dataset: coco, backbone: vgg16, hidden: 512, standardise: false, optimiser: adam, lr: 0.001, l2: 0.005, clip: 1.0, epochs: 100, batch: 128, patience: 10}
    ours: {kind: consensus, dataset: coco, backbone: vgg16, hidden: 512, dropout: 0.2, optimiser: adamw, lr: 0.002, l2: 0.1, clip: 1.0, epochs: 15, batch: 256, anneal: true}

brain:
  studies:
    CSI1:
      pictures: bold5000
      read: {form: bids, path: data/raw/ds001499, subject: CSI1, task: 5000scenes, entities: {space: T1w}, mask: cortex, regions: derivatives/spm/sub-CSI1/*mask-*.nii.gz, response: shift, delay: 6.0}
      split: {method: runs} # `paper` replicates the paper's split; `repeated` tests on the 113
    CSI2:
      pictures: bold5000
      read: {form: bids, path: data/raw/ds001499, subject: CSI2, task: 5000scenes, entities: {space: T1w}, mask: cortex, regions: derivatives/spm/sub-CSI2/*mask-*.nii.gz, response: shift, delay: 6.0}
      split: {method: runs} # `paper` replicates the paper's split; `repeated` tests on the 113
    CSI3:
      pictures: bold5000
      read: {form: bids, path: data/raw/ds001499, subject: CSI3, task: 5000scenes, entities: {space: T1w}, mask: cortex, regions: derivatives/spm/sub-CSI3/*mask-*.nii.gz, response: shift, delay: 6.0}
      split: {method: runs} # `paper` replicates the paper's split; `repeated` tests on the 113
    CSI4:
      pictures: bold5000
      read: {form: bids, path: data/raw/ds001499, subject: CSI4, task: 5000scenes, entities: {space: T1w}, mask: cortex, regions: derivatives/spm/sub-CSI4/*mask-*.nii.gz, response: shift, delay: 6.0}
      split: {method: runs} # `paper` replicates the paper's split; `repeated` tests on the 113
  groups:
    all: [CSI1, CSI2, CSI3, CSI4]
  backbones: [vgg16, resnet152]
  default: ours
  decoders:
    ours: {kind: encoder}
    ridge: {kind: ridge}
    mlp: {kind: mlp, hidden: 10000, optimiser: sgd, lr: 0.01, l2: 0.003, clip: 1.0, epochs: 100, batch: 256, by_region: false}
    mlp_adam: {kind: mlp, hidden: 10000, optimiser: adam, lr: 0.001, l2: 0.003, clip: 1.0, epochs: 100, batch: 256, by_region: false}
    autoencoder: {kind: autoencoder, hidden: 10000, optimiser: sgd, lr: 0.01, l2: 0.003, clip: 1.0, epochs: 100, batch: 256, brain_weight: 0.1, by_region: false}
    shuffled: {kind: ridge, shuffle: true, by_region: false}
    mean: {kind: mean, refits: 0, by_region: false}

encode:
  backbones: [vgg16]
  pictures: true
  settings: {penalties: 15, neighbours: 0.0, permutations: 19, fdr: 0.05}

brain_caption:
  references:
    CSI1: {path: data/raw/coco, file: annotations_trainval2014.zip/annotations/captions_train2014.json}
    CSI2: {path: data/raw/coco, file: annotations_trainval2014.zip/annotations/captions_train2014.json}
    CSI3: {path: data/raw/coco, file: annotations_trainval2014.zip/annotations/captions_train2014.json}
    CSI4: {path: data/raw/coco, file: annotations_trainval2014.zip/annotations/captions_train2014.json}
  decoders: [ours, ridge, mlp, autoencoder]
  captioner: ours
  backbone: vgg16

naming: {studies: [CSI1, CSI2, CSI3, CSI4], decoders: [ours, ridge, shuffled], model: ours, backbone: resnet152, vectors: wikipedia}

report:
  title: mindgloss at the papers' size
  credits: # each shows while the study reads data under its path
    data/raw/ilsvrc: Photographs from ILSVRC2012 and 2010 (Russakovsky et al. 2015).
    data/raw/enwiki-latest-pages-articles.xml.bz2: Text from Wikipedia (CC BY-SA).
    data/raw/coco: Photographs and captions from COCO 2014 (Lin et al. 2014).
    data/raw/BOLD5000_Stimuli.zip: fMRI and stimuli from BOLD5000 (Chang et al. 2019).
  examples: 9
  seed: 0
