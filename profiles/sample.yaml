# Real data at a size for two cores. docs/data.md gives the layout of the folder that --data links.

generated_data: false
generate: {}

pictures:
  seen: {path: data/raw/imagenet/seen.tar}
  unseen: {path: data/raw/imagenet/unseen.tar}
  flickr8k: {path: data/raw/flickr8k}
  objects: {path: data/raw/fmri/object2vec/stimuli.zip}

backbones:
  resnet50: {model: resnet50.tv_in1k, layers: [layer1, layer2, layer3]}
  vgg16: {model: vgg16.tv_in1k, layers: [features.16, features.23, features.30]}

features:
  seen: {pictures: seen, backbone: resnet50}
  unseen: {pictures: unseen, backbone: resnet50}
  flickr8k: {pictures: flickr8k, backbone: resnet50}
  objects: {pictures: objects, backbone: resnet50}
  objects_vgg: {pictures: objects, backbone: vgg16}

own_features: {}

words:
  corpora:
    wikipedia: {path: data/raw/text/wikipedia_12m.txt.bz2, form: text}
  word2vec:
    wikipedia: {corpus: wikipedia, dimensions: 300, window: 10, min_count: 5, epochs: 5, repeatable: false}
  pretrained: {}

zeroshot:
  seen: seen
  unseen: unseen
  backbones: [resnet50]
  default: ours
  models:
    name_only: {kind: dem, encoder: name_only, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    definition_only: {kind: dem, encoder: definition_only, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    simple_average: {kind: dem, encoder: simple_average, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    deep_average: {kind: dem, encoder: deep_average, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    attention: {kind: dem, encoder: attention, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    lstm: {kind: dem, encoder: lstm, backbone: resnet50, vectors: wikipedia, hidden: 1024, penalty: 0.01, lr: 0.001, epochs: 100, validate_every: 2, patience: 5, seeds: 1}
    ours:
      kind: kernel
      backbone: resnet50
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
    flickr8k: {path: data/raw/flickr8k, train: captions_train.json, val: captions_val.json, test: captions_test.json}
  default: ours
  models:
    nic: {kind: nic, dataset: flickr8k, backbone: resnet50, hidden: 512, dropout: 0.35, optimiser: adamw, lr: 0.002, l2: 0.1, clip: 1.0, epochs: 10, batch: 128, anneal: true, validate_every: 2}
    ours: {kind: consensus, dataset: flickr8k, backbone: resnet50, hidden: 512, dropout: 0.35, optimiser: adamw, lr: 0.003, l2: 0.1, clip: 1.0, epochs: 14, batch: 128, anneal: true, validate_every: 2, noise: 1.0, candidates: 32, samples: 96, neighbours: 30, precision_weight: 0.75}

brain:
  studies:
    object2vec:
      pictures: objects
      read: {form: folder, path: data/raw/fmri/object2vec}
      split: {method: runs}
    object2vec_person2: # saw the same pictures
      pictures: objects
      read: {form: folder, path: data/raw/fmri/object2vec_person2}
      split: {method: runs}
  groups:
    all: [object2vec, object2vec_person2]
  backbones: [resnet50, vgg16, resnet50+vgg16]
  default: ours
  decoders:
    ours: {kind: encoder}
    ridge: {kind: ridge}
    mlp: {kind: mlp, hidden: 256, optimiser: adam, lr: 0.001, l2: 0.003, clip: 1.0, epochs: 60, patience: 10, by_region: false}
    mlp_sgd: {kind: mlp, hidden: 256, optimiser: sgd, lr: 0.01, l2: 0.003, clip: 1.0, epochs: 60, patience: 10, by_region: false}
    autoencoder: {kind: autoencoder, hidden: 256, optimiser: adam, lr: 0.001, l2: 0.003, clip: 1.0, epochs: 60, patience: 10, brain_weight: 0.1, by_region: false}
    shuffled: {kind: ridge, shuffle: true, by_region: false}
    mean: {kind: mean, refits: 0, by_region: false}

# BOLD5000's pictures are not among the sample data, so their captions and names stand for them.
texts:
  recordings:
    bold5000_parcels:
      read: {form: folder, path: data/raw/fmri/bold5000_parcels}
      split: {method: runs}
  encoders:
    mpnet: {model: sentence-transformers/all-mpnet-base-v2}
  naming:
    bold5000_parcels: mpnet

encode:
  backbones: [resnet50, vgg16, resnet50+vgg16]
  pictures: true
  settings: {penalties: 15, permutations: 19, fdr: 0.05}

# These stimuli have no captions.
brain_caption: {references: {}, decoders: [], captioner: ours, backbone: resnet50}

naming: {studies: [object2vec, object2vec_person2], decoders: [ours, ridge, shuffled], model: ours, backbone: resnet50, vectors: wikipedia}

report:
  title: mindgloss on the sample data
  credits: # each shows while the study reads data under its path
    data/raw/imagenet/seen.tar: Photographs from ImageNet (Russakovsky et al. 2015).
    data/raw/imagenet/unseen.tar: Photographs from THINGS (Hebart et al. 2019).
    data/raw/flickr8k: Photographs and captions from Flickr8k (Hodosh et al. 2013).
    data/raw/text: Text from Wikipedia (CC BY-SA).
    data/raw/fmri/object2vec: fMRI and stimuli from Bonner and Epstein 2021, with model-labelled wnids.
    data/raw/fmri/bold5000_parcels: fMRI from BOLD5000 (Chang et al. 2019), with captions from COCO (Lin et al. 2014).
  examples: 6
  seed: 0
