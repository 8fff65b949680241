# The pipeline. Lists in params.yaml drive it, so adding a model or a study needs no edit here.
# No stage lists code. `check` writes a stamp for each, which changes when its result may change.
# Stages that read raw data `persist` their outputs: DVC would else delete them on a machine without it.

vars:
  - library: mindgloss # the folder in a checkout, the pin in a study
  # Empty unless params.yaml fills them:
  - {generate: {}, pictures: {}, features: {}, own_features: {}}
  - words: {corpora: {}, word2vec: {}, pretrained: {}}
  - zeroshot: {models: {}}
  - caption: {datasets: {}, models: {}}
  - brain: {studies: {}, decoders: {}, groups: {}}
  - brain_caption: {references: {}}
  - texts: {recordings: {}, encoders: {}, naming: {}}

stages:
  # ---- Before any long work

  check:
    cmd: python -m stages.check data/checked.json
    params: [{params.yaml: null}]
    deps: ["${library}", plugins, stages]
    outs: [data/checked.json, data/stamps]

  wordnet:
    cmd: python -m stages.wordnet data/words/wordnet.parquet
    deps: [data/stamps/wordnet]
    outs: [data/words/wordnet.parquet]

  generate:
    foreach: ${generate}
    do:
      cmd: python -m stages.demo ${key} data/words/wordnet.parquet data/${key}
      params: ["generate.${key}"]
      deps: [data/stamps/demo, data/words/wordnet.parquet]
      outs: ["data/${key}"]

  # ---- Pictures

  index:
    foreach: ${pictures}
    do:
      cmd: python -m stages.index ${key} data/index/${key}
      params: ["pictures.${key}"]
      deps: [data/stamps/index, "${item.path}"]
      outs:
        - data/index/${key}: {persist: true}

  features:
    foreach: ${features}
    do:
      cmd: >-
        python -m stages.features ${item.pictures} ${item.backbone}
        data/index/${item.pictures}/index.parquet data/features/${item.pictures}/${item.backbone}.parquet
      params: ["backbones.${item.backbone}"]
      deps: [data/stamps/features, "data/index/${item.pictures}/index.parquet"]
      outs: ["data/features/${item.pictures}/${item.backbone}.parquet"]

  own_features:
    foreach: ${own_features}
    do:
      cmd: python -m stages.own_features ${key} data/features/${item.pictures}/${item.backbone}.parquet
      params: ["own_features.${key}"]
      deps: [data/stamps/own_features, "${item.path}"]
      outs:
        - data/features/${item.pictures}/${item.backbone}.parquet: {persist: true}

  # ---- Words

  corpus:
    foreach: ${words.corpora}
    do:
      cmd: python -m stages.corpus ${key} data/words/corpora/${key}.txt
      params: ["words.corpora.${key}"]
      deps: [data/stamps/corpus, "${item.path}"]
      outs:
        - data/words/corpora/${key}.txt: {persist: true}

  word2vec:
    foreach: ${words.word2vec}
    do:
      cmd: python -m stages.word2vec ${key} data/words/corpora/${item.corpus}.txt data/words/vectors/${key}
      params: ["words.word2vec.${key}"]
      deps: [data/stamps/word2vec, "data/words/corpora/${item.corpus}.txt"]
      outs: ["data/words/vectors/${key}"]

  pretrained_vectors:
    foreach: ${words.pretrained}
    do:
      cmd: python -m stages.pretrained_vectors ${key} data/words/vectors/${key}
      params: ["words.pretrained.${key}"]
      deps: [data/stamps/pretrained_vectors, "${item.path}"]
      outs:
        - data/words/vectors/${key}: {persist: true}

  # ---- Zero-shot recognition

  classes:
    foreach: ${zeroshot.backbones}
    do:
      cmd: >-
        python -m stages.classes data/index/${zeroshot.seen}/index.parquet
        data/features/${zeroshot.seen}/${item}.parquet data/classes/${item}
      deps:
        - data/stamps/classes
        - data/index/${zeroshot.seen}/index.parquet
        - data/features/${zeroshot.seen}/${item}.parquet
      outs: ["data/classes/${item}"]

  zeroshot_fit:
    foreach: ${zeroshot.models}
    do:
      cmd: >-
        python -m stages.zeroshot_fit ${key} data/classes/${item.backbone}
        data/words/wordnet.parquet data/words/vectors/${item.vectors}
        data/models/zeroshot/${key} metrics/plots/zeroshot_loss/${key}.csv
      params: ["zeroshot.models.${key}"]
      deps:
        - data/stamps/zeroshot_fit/${key}
        - data/classes/${item.backbone}
        - data/words/wordnet.parquet
        - data/words/vectors/${item.vectors}
      outs: ["data/models/zeroshot/${key}"]
      plots:
        - metrics/plots/zeroshot_loss/${key}.csv: {cache: false, x: epoch, y: loss, title: "Zero-shot loss, ${key}"}

  zeroshot_score:
    foreach: ${zeroshot.models}
    do:
      cmd: >-
        python -m stages.zeroshot_score data/models/zeroshot/${key}
        data/index/${zeroshot.unseen}/index.parquet data/features/${zeroshot.unseen}/${item.backbone}.parquet
        data/words/wordnet.parquet data/words/vectors/${item.vectors}
        data/results/zeroshot/${key}.parquet metrics/zeroshot/${key}.json metrics/plots/hits/${key}.csv
      deps:
        - data/stamps/zeroshot_score/${key}
        - data/models/zeroshot/${key}
        - data/index/${zeroshot.unseen}/index.parquet
        - data/features/${zeroshot.unseen}/${item.backbone}.parquet
        - data/words/wordnet.parquet
        - data/words/vectors/${item.vectors}
      outs: ["data/results/zeroshot/${key}.parquet"]
      metrics:
        - metrics/zeroshot/${key}.json: {cache: false}
      plots:
        - metrics/plots/hits/${key}.csv: {cache: false, x: k, y: hit, title: "Hit@K, ${key}"}

  # ---- Captions

  captions:
    foreach: ${caption.datasets}
    do:
      cmd: python -m stages.captions ${key} data/index data/captions/${key}.parquet
      params: ["caption.datasets.${key}"]
      deps: [data/stamps/captions, "${item.path}", data/index]
      outs:
        - data/captions/${key}.parquet: {persist: true}

  caption_fit:
    foreach: ${caption.models}
    do:
      cmd: >-
        python -m stages.caption_fit ${key}
        data/captions/${item.dataset}.parquet data/features/${item.dataset}/${item.backbone}.parquet
        data/models/caption/${key} metrics/plots/caption_loss/${key}.csv
      params: ["caption.models.${key}"]
      deps:
        - data/stamps/caption_fit/${key}
        - data/captions/${item.dataset}.parquet
        - data/features/${item.dataset}/${item.backbone}.parquet
      outs: ["data/models/caption/${key}"]
      plots:
        - metrics/plots/caption_loss/${key}.csv: {cache: false, x: epoch, y: loss, title: "Captioner's loss, ${key}"}

  caption_score:
    foreach: ${caption.models}
    do:
      cmd: >-
        python -m stages.caption_score data/models/caption/${key}
        data/captions/${item.dataset}.parquet data/features/${item.dataset}/${item.backbone}.parquet
        data/results/caption/${key}.parquet metrics/caption/${key}.json
      deps:
        - data/stamps/caption_score/${key}
        - data/models/caption/${key}
        - data/captions/${item.dataset}.parquet
        - data/features/${item.dataset}/${item.backbone}.parquet
      outs: ["data/results/caption/${key}.parquet"]
      metrics:
        - metrics/caption/${key}.json: {cache: false}

  # ---- The brain

  responses:
    foreach: ${brain.studies}
    do:
      cmd: python -m stages.responses ${key} data/responses/${key}
      params: ["brain.studies.${key}.read"]
      deps: ["data/stamps/responses/${key}", "${item.read.path}"]
      outs:
        - data/responses/${key}: {persist: true}

  design:
    foreach: ${brain.studies}
    do:
      cmd: >-
        python -m stages.design ${key} data/responses/${key}
        data/index/${item.pictures}/index.parquet data/features/${item.pictures} data/designs/${key}
      params: ["brain.studies.${key}", brain.backbones]
      deps:
        - data/stamps/design
        - data/responses/${key}
        - data/index/${item.pictures}/index.parquet
        - data/features/${item.pictures}
      outs: ["data/designs/${key}"]

  decode: &decode
    matrix: {study: "${brain.studies}", backbone: "${brain.backbones}", decoder: "${brain.decoders}"}
    cmd: >-
      python -m stages.decode ${item.decoder} data/responses/${item.study} data/designs/${item.study}
      data/designs/${item.study}/features/${item.backbone}.parquet
      data/models/decode/${item.study}/${item.backbone}/${item.decoder}
      data/results/decode/${item.study}/${item.backbone}/${item.decoder}.parquet
      metrics/decode/${item.study}/${item.backbone}/${item.decoder}.json
    params: ["brain.decoders.${item.decoder}"]
    deps:
      - data/stamps/decode/${item.decoder}
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${item.backbone}.parquet
    outs:
      - data/models/decode/${item.study}/${item.backbone}/${item.decoder}
      - data/results/decode/${item.study}/${item.backbone}/${item.decoder}.parquet
    metrics:
      - metrics/decode/${item.study}/${item.backbone}/${item.decoder}.json: {cache: false}

  encode: &encode
    matrix: {study: "${brain.studies}", backbone: "${encode.backbones}"}
    cmd: >-
      python -m stages.encode data/responses/${item.study} data/designs/${item.study}
      data/designs/${item.study}/features/${item.backbone}.parquet
      data/voxels/${item.study}/${item.backbone}.parquet data/results/encode/${item.study}/${item.backbone}.parquet
      metrics/encode/${item.study}/${item.backbone}.json data/models/encode/${item.study}/${item.backbone}
    deps:
      - data/stamps/encode
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${item.backbone}.parquet
    outs:
      - data/voxels/${item.study}/${item.backbone}.parquet
      - data/results/encode/${item.study}/${item.backbone}.parquet
      - data/models/encode/${item.study}/${item.backbone}
    metrics:
      - metrics/encode/${item.study}/${item.backbone}.json: {cache: false}

  maps: &maps
    matrix: {study: "${brain.studies}", backbone: "${encode.backbones}"}
    cmd: >-
      python -m stages.maps data/responses/${item.study}
      data/voxels/${item.study}/${item.backbone}.parquet data/results/maps/${item.study}/${item.backbone}
    deps: [data/stamps/maps, "data/responses/${item.study}", "data/voxels/${item.study}/${item.backbone}.parquet"]
    outs: ["data/results/maps/${item.study}/${item.backbone}"]

  similarity: &similarity
    matrix: {study: "${brain.studies}", backbone: "${encode.backbones}"}
    cmd: >-
      python -m stages.similarity data/responses/${item.study} data/designs/${item.study}
      data/designs/${item.study}/features/${item.backbone}.parquet
      data/results/similarity/${item.study}/${item.backbone}.parquet
      data/results/distances/${item.study}/${item.backbone}.parquet
      metrics/similarity/${item.study}/${item.backbone}.json
    deps:
      - data/stamps/similarity
      - data/responses/${item.study}
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${item.backbone}.parquet
    outs:
      - data/results/similarity/${item.study}/${item.backbone}.parquet
      - data/results/distances/${item.study}/${item.backbone}.parquet
    metrics:
      - metrics/similarity/${item.study}/${item.backbone}.json: {cache: false}

  # ---- From the brain to words

  references:
    foreach: ${brain_caption.references}
    do:
      cmd: python -m stages.references ${key} data/responses/${key}/trials.parquet data/references/${key}.parquet
      params: ["brain_caption.references.${key}"]
      deps: [data/stamps/references, "${item.path}", "data/responses/${key}/trials.parquet"]
      outs:
        - data/references/${key}.parquet: {persist: true}

  brain_caption:
    matrix: {study: "${brain_caption.references}", decoder: "${brain_caption.decoders}"}
    cmd: >-
      python -m stages.brain_caption data/models/caption/${brain_caption.captioner}
      data/models/decode/${item.study}/${brain_caption.backbone}/${item.decoder}/predictions
      data/responses/${item.study} data/designs/${item.study}
      data/designs/${item.study}/features/${brain_caption.backbone}.parquet data/references/${item.study}.parquet
      data/results/brain_caption/${item.study}/${item.decoder}.parquet
      metrics/brain_caption/${item.study}/${item.decoder}.json
    deps:
      - data/stamps/brain_caption
      - data/models/caption/${brain_caption.captioner}
      - data/models/decode/${item.study}/${brain_caption.backbone}/${item.decoder}/predictions
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${brain_caption.backbone}.parquet
      - data/references/${item.study}.parquet
    outs: ["data/results/brain_caption/${item.study}/${item.decoder}.parquet"]
    metrics:
      - metrics/brain_caption/${item.study}/${item.decoder}.json: {cache: false}

  naming:
    matrix: {study: "${naming.studies}", decoder: "${naming.decoders}"}
    cmd: >-
      python -m stages.naming ${item.decoder} data/models/zeroshot/${naming.model}
      data/words/wordnet.parquet data/words/vectors/${naming.vectors}
      data/responses/${item.study} data/designs/${item.study}
      data/designs/${item.study}/features/${naming.backbone}.parquet
      data/models/naming/${item.study}/${item.decoder} data/results/naming/${item.study}/${item.decoder}.parquet
      metrics/naming/${item.study}/${item.decoder}.json
    params: ["brain.decoders.${item.decoder}"]
    deps:
      - data/stamps/naming/${item.decoder}
      - data/models/zeroshot/${naming.model}
      - data/words/wordnet.parquet
      - data/words/vectors/${naming.vectors}
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${naming.backbone}.parquet
    outs:
      - data/models/naming/${item.study}/${item.decoder}
      - data/results/naming/${item.study}/${item.decoder}.parquet
    metrics:
      - metrics/naming/${item.study}/${item.decoder}.json: {cache: false}

  # ---- Recordings of words and sentences: the same stages, with encoders for backbones

  text_responses:
    foreach: ${texts.recordings}
    do:
      cmd: python -m stages.responses ${key} data/responses/${key}
      params: ["texts.recordings.${key}.read"]
      deps: ["data/stamps/responses/${key}", "${item.read.path}"]
      outs:
        - data/responses/${key}: {persist: true}

  text_index:
    foreach: ${texts.recordings}
    do:
      cmd: python -m stages.text_index ${key} data/responses/${key}/trials.parquet data/index/${key}
      deps: [data/stamps/text_index, "data/responses/${key}/trials.parquet"]
      outs: ["data/index/${key}"]

  text_features:
    matrix: &texts {study: "${texts.recordings}", backbone: "${texts.encoders}"}
    cmd: >-
      python -m stages.text_features ${item.backbone} data/index/${item.study}/index.parquet
      data/words/vectors data/features/${item.study}/${item.backbone}.parquet
    params: ["texts.encoders.${item.backbone}"]
    deps: [data/stamps/text_features, "data/index/${item.study}/index.parquet", data/words]
    outs: ["data/features/${item.study}/${item.backbone}.parquet"]

  text_design:
    foreach: ${texts.recordings}
    do:
      cmd: >-
        python -m stages.design ${key} data/responses/${key}
        data/index/${key}/index.parquet data/features/${key} data/designs/${key}
      params: ["texts.recordings.${key}", texts.encoders]
      deps: [data/stamps/design, "data/responses/${key}", "data/index/${key}/index.parquet", "data/features/${key}"]
      outs: ["data/designs/${key}"]

  text_decode:
    <<: *decode
    matrix: {study: "${texts.recordings}", backbone: "${texts.encoders}", decoder: "${brain.decoders}"}

  text_encode: {<<: *encode, matrix: *texts}

  text_maps: {<<: *maps, matrix: *texts}

  text_similarity: {<<: *similarity, matrix: *texts}

  text_naming:
    matrix: {study: "${texts.naming}", decoder: "${naming.decoders}"}
    cmd: >-
      python -m stages.text_naming ${item.decoder} ${item.study} data/words
      data/responses/${item.study} data/designs/${item.study}
      data/models/naming/${item.study}/${item.decoder} data/results/naming/${item.study}/${item.decoder}.parquet
      metrics/naming/${item.study}/${item.decoder}.json
    params: ["brain.decoders.${item.decoder}", "texts.naming.${item.study}"]
    deps:
      - data/stamps/text_naming/${item.decoder}
      - data/words
      - data/responses/${item.study}
      - data/designs/${item.study}
    outs:
      - data/models/naming/${item.study}/${item.decoder}
      - data/results/naming/${item.study}/${item.decoder}.parquet
    metrics:
      - metrics/naming/${item.study}/${item.decoder}.json: {cache: false}

  # ---- Groups, and the report

  group:
    foreach: ${brain.groups}
    do:
      cmd: python -m stages.group ${key} data/groups/${key} metrics/group/${key}
      params: ["brain.groups.${key}"]
      deps: [data/stamps/group, data/results, data/responses, data/designs]
      outs: ["data/groups/${key}"]
      metrics:
        - metrics/group/${key}: {cache: false}

  report:
    cmd:
      - python -m stages.current metrics data/results
      - python -m stages.report data/report
    params: [{params.yaml: null}]
    deps: [data/stamps/report, metrics, data/results, data/index, data/words/wordnet.parquet]
    outs: [data/report]
