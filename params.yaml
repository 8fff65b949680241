# The demo profile: everything comes from installed packages, and nothing here is a scientific result.
# docs/settings.md lists every key with its default. An empty {} or [] switches a part off.

generated_data: true # marks the metrics and the report

generate:
  demo: # written to data/demo
    seen_classes: 160
    unseen_classes: 80
    pictures_a_class: 2
    scenes: 300
    glosses: 30000
    runs: 5
    trials_a_run: 28
    voxel_mm: 10
    noise: 0.8
    people: 3

# Each set is a picture, a folder, a tar or a zip. A picture's label is the name of its folder.
pictures:
  seen: {path: data/demo/seen.zip}
  unseen: {path: data/demo/unseen.zip}
  scenes: {path: data/demo/scenes}
  stimuli: {path: data/demo/stimuli}

# Any timm model. `layers` are extracted besides the last, for the brain maps.
backbones:
  resnet50: {model: resnet50.tv_in1k, layers: [layer1, layer3]}
  vgg16: {model: vgg16.tv_in1k, layers: [features.16, features.30]} # unused until `features` names it

# Which set goes through which backbone
features:
  seen: {pictures: seen, backbone: resnet50}
  unseen: {pictures: unseen, backbone: resnet50}
  scenes: {pictures: scenes, backbone: resnet50}
  stimuli: {pictures: stimuli, backbone: resnet50}
  # stimuli_vgg: {pictures: stimuli, backbone: vgg16}

# Tables of your own in place of a backbone: {name: {path, pictures, backbone}}
own_features: {}

words:
  corpora:
    glosses: {path: data/demo/glosses.txt, form: text}
  word2vec:
    glosses: {corpus: glosses, dimensions: 100, window: 10, min_count: 2, epochs: 3, repeatable: true}
  pretrained: {} # {name: {path, form}}

zeroshot:
  seen: seen # picture sets whose folders are wnids
  unseen: unseen
  backbones: [resnet50]
  default: ours
  models:
    simple_average: # the definitions paper's best
      kind: dem
      encoder: simple_average
      backbone: resnet50
      vectors: glosses
      hidden: 512
      penalty: 0.01
      lr: 0.001
      epochs: 50 # at most; held-out seen classes choose
      validate_every: 5
    ours:
      kind: kernel
      backbone: resnet50
      vectors: glosses
      sentences:
        - {encoder: sentence-transformers/all-mpnet-base-v2, text: definition, weight: 1.5}
        - {encoder: sentence-transformers/all-mpnet-base-v2, text: name, weight: 1.0}
      word_weight: 0.3
      picture_weight: 0.0 # its targets are the classifier's weights, so it names real photographs too

caption:
  datasets: # each is named after its picture set
    scenes: {path: data/demo/scenes, train: train.json, val: val.json, test: test.json}
  default: ours
  models:
    nic: # the brain paper's
      kind: nic
      dataset: scenes
      backbone: resnet50
      hidden: 128
      dropout: 0.3
      lr: 0.003
      clip: 1.0
      epochs: 30
      beam: 3
    ours:
      kind: consensus
      dataset: scenes
      backbone: resnet50
      hidden: 128
      components: 64
      dropout: 0.1
      lr: 0.003
      clip: 1.0
      epochs: 10
      candidates: 8
      samples: 12
      neighbours: 3

brain:
  studies:
    simulated:
      pictures: stimuli
      read:
        form: bids
        path: data/demo/bids
        subject: "01"
        task: scenes
        mask: brain
        regions: masks/*.nii.gz
        response: shift # or window, or glm
        delay: 6.0 # seconds
        simulated: true
      split: {method: runs, folds: 5}
    simulated2:
      pictures: stimuli
      read: {form: bids, path: data/demo/bids, subject: "02", task: scenes, mask: brain, regions: masks/*.nii.gz, simulated: true}
    simulated3:
      pictures: stimuli
      read: {form: bids, path: data/demo/bids, subject: "03", task: scenes, mask: brain, regions: masks/*.nii.gz, simulated: true}
  groups:
    all: [simulated, simulated2, simulated3]
  backbones: [resnet50] # with `stimuli_vgg`, add vgg16, or `resnet50+vgg16` for the layers of both together
  default: ours
  decoders: # `refits` are fits under the null, for the control, the p-value and the intervals
    ours: {kind: encoder, voxels: 200, refits: 19}
    ridge: {kind: ridge, refits: 19}
    mlp: {kind: mlp, hidden: 64, lr: 0.003, l2: 0.003, batch: 128, epochs: 60, validate_every: 20, by_region: false}
    shuffled: {kind: ridge, shuffle: true, refits: 19, by_region: false}
    mean: {kind: mean, refits: 0, by_region: false}

encode:
  backbones: [resnet50]
  pictures: true # besides the NIfTI maps
  settings: {penalties: 8, neighbours: 0.0, permutations: 19, fdr: 0.05}

brain_caption:
  references: # the captions of each study's stimuli
    simulated: {path: data/demo/stimuli/stimuli.json}
  decoders: [ours]
  captioner: ours
  backbone: resnet50 # the captioner's

naming:
  studies: [simulated]
  decoders: [ours]
  model: ours
  backbone: resnet50 # the model's
  vectors: glosses # the model's

report:
  title: The mindgloss demo
  credits: # each shows while the study reads data under its path
    data/demo: Drawings by OpenMoji (CC BY-SA 4.0), generated captions, WordNet's glosses and simulated fMRI.
  examples: 6
  seed: 0
