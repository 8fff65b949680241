# The tests' pipeline: generated data and a small network with random weights. Its scores mean nothing.

generated_data: true

generate:
  demo: {seen_classes: 10, unseen_classes: 4, pictures_a_class: 2, scenes: 30, glosses: 1500, runs: 3, trials_a_run: 8, voxel_mm: 20, noise: 0.3}

pictures:
  seen: {path: data/demo/seen.zip}
  unseen: {path: data/demo/unseen.zip}
  scenes: {path: data/demo/scenes}
  stimuli: {path: data/demo/stimuli}

backbones:
  small: {model: test_resnet.r160_in1k, weights: random}

features:
  seen: {pictures: seen, backbone: small}
  unseen: {pictures: unseen, backbone: small}
  scenes: {pictures: scenes, backbone: small}
  stimuli: {pictures: stimuli, backbone: small}

own_features: {}

words:
  corpora:
    glosses: {path: data/demo/glosses.txt}
  word2vec:
    glosses: {corpus: glosses, dimensions: 16, min_count: 1, epochs: 2, repeatable: true}
  pretrained: {}

zeroshot:
  seen: seen
  unseen: unseen
  backbones: [small]
  default: ours
  models:
    ours: {kind: kernel, backbone: small, vectors: glosses, sentences: [], classifier_weight: 0.0, picture_weight: 1.0}

caption:
  datasets:
    scenes: {path: data/demo/scenes, train: train.json, val: val.json, test: test.json}
  default: nic
  models:
    nic: {kind: nic, dataset: scenes, backbone: small, hidden: 32, min_count: 1, lr: 0.01, epochs: 8, batch: 32}

brain:
  studies:
    simulated:
      pictures: stimuli
      read: {form: bids, path: data/demo/bids, subject: "01", task: scenes, mask: brain, regions: masks/*.nii.gz, simulated: true}
      split: {method: runs}
  backbones: [small]
  default: ridge
  decoders:
    ridge: {kind: ridge, refits: 19}

encode:
  backbones: [small]
  pictures: false
  settings: {penalties: 4, permutations: 19, fdr: 0.05}

brain_caption:
  references:
    simulated: {path: data/demo/stimuli/stimuli.json}
  decoders: [ridge]
  captioner: nic
  backbone: small

naming: {studies: [simulated], decoders: [ridge], model: ours, backbone: small, vectors: glosses}

report: {title: The tiny profile, data: Generated data for tests., examples: 3, seed: 0}
