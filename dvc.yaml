# The pipeline. Lists in params.yaml drive it, so adding a model or a study needs no edit here.
# DVC does not follow imports: `make deps` rewrites the files under each "# code" from them.
# Only check, index, own_features, corpus, pretrained_vectors, captions, responses and references read raw data.

stages:
  # ---- Before any long work

  check:
    cmd: python -m stages.check data/checked.json
    params:
      - params.yaml:
    outs:
      - data/checked.json
    deps:
      - data/raw
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/decoders/params.py
      - mindgloss/brain/encoding_params.py
      - mindgloss/brain/splits.py
      - mindgloss/brain/timing.py
      - mindgloss/captioning/params.py
      - mindgloss/captioning/ptb.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/progress.py
      - mindgloss/core/schedule.py
      - mindgloss/core/schema.py
      - mindgloss/core/sheets.py
      - mindgloss/core/tables.py
      - mindgloss/datasets/coco.py
      - mindgloss/datasets/demo/params.py
      - mindgloss/datasets/downloads.py
      - mindgloss/datasets/imagenet.py
      - mindgloss/datasets/own_features.py
      - mindgloss/datasets/picture_sets.py
      - mindgloss/datasets/study_params.py
      - mindgloss/study/missing.py
      - mindgloss/study/settings.py
      - mindgloss/vision/decoding.py
      - mindgloss/vision/index.py
      - mindgloss/vision/params.py
      - mindgloss/vision/sources.py
      - mindgloss/words/params.py
      - mindgloss/zeroshot/params.py
      - stages/__init__.py
      - stages/check.py
      - stages/common.py

  wordnet:
    cmd: python -m stages.wordnet data/words/wordnet.parquet
    outs:
      - data/words/wordnet.parquet
    deps:
      - data/checked.json
      # code
      - mindgloss/__init__.py
      - mindgloss/core/errors.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/progress.py
      - mindgloss/core/schema.py
      - mindgloss/core/tables.py
      - mindgloss/words/wordnet.py
      - stages/__init__.py
      - stages/common.py
      - stages/wordnet.py

  generate:
    foreach: ${generate}
    do:
      cmd: python -m stages.demo ${key} data/words/wordnet.parquet data/${key}
      params:
        - generate.${key}
      outs:
        - data/${key}
      deps:
        - data/words/wordnet.parquet
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/demo/drawings.py
        - mindgloss/datasets/demo/generate.py
        - mindgloss/datasets/demo/params.py
        - mindgloss/datasets/demo/scenes.py
        - mindgloss/datasets/demo/simulator.py
        - mindgloss/datasets/demo/study.py
        - mindgloss/vision/ilsvrc.py
        - mindgloss/words/dictionary.py
        - mindgloss/words/tokens.py
        - stages/__init__.py
        - stages/common.py
        - stages/demo.py

  # ---- Pictures

  index:
    foreach: ${pictures}
    do:
      cmd: python -m stages.index ${key} data/index/${key}
      params:
        - pictures.${key}
      outs:
        - data/index/${key}
      deps:
        - data/checked.json
        - ${item.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/sheets.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/imagenet.py
        - mindgloss/datasets/picture_sets.py
        - mindgloss/vision/decoding.py
        - mindgloss/vision/index.py
        - mindgloss/vision/previews.py
        - mindgloss/vision/sources.py
        - stages/__init__.py
        - stages/common.py
        - stages/index.py

  features:
    foreach: ${features}
    do:
      cmd: >-
        python -m stages.features
        ${item.pictures} ${item.backbone}
        data/index/${item.pictures}/index.parquet
        data/features/${item.pictures}/${item.backbone}.parquet
      params:
        - backbones.${item.backbone}
      outs:
        - data/features/${item.pictures}/${item.backbone}.parquet
      deps:
        - data/index/${item.pictures}/index.parquet
        # code
        - mindgloss/__init__.py
        - mindgloss/core/devices.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/tables.py
        - mindgloss/vision/backbones.py
        - mindgloss/vision/cluster.py
        - mindgloss/vision/decoding.py
        - mindgloss/vision/extraction.py
        - mindgloss/vision/fusion.py
        - mindgloss/vision/graph.py
        - mindgloss/vision/ilsvrc.py
        - mindgloss/vision/index.py
        - mindgloss/vision/params.py
        - mindgloss/vision/quantised.py
        - mindgloss/vision/runner.py
        - mindgloss/vision/sources.py
        - stages/__init__.py
        - stages/common.py
        - stages/features.py

  own_features:
    foreach: ${own_features}
    do:
      cmd: python -m stages.own_features ${key} data/features/${item.pictures}/${item.backbone}.parquet
      params:
        - own_features.${key}
      outs:
        - data/features/${item.pictures}/${item.backbone}.parquet
      deps:
        - data/checked.json
        - ${item.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/schema.py
        - mindgloss/core/sheets.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/own_features.py
        - stages/__init__.py
        - stages/common.py
        - stages/own_features.py

  # ---- Words

  corpus:
    foreach: ${words.corpora}
    do:
      cmd: python -m stages.corpus ${key} data/words/corpora/${key}.txt
      params:
        - words.corpora.${key}
      outs:
        - data/words/corpora/${key}.txt
      deps:
        - data/checked.json
        - ${item.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/words/corpus.py
        - mindgloss/words/params.py
        - mindgloss/words/tokens.py
        - mindgloss/words/wikipedia.py
        - stages/__init__.py
        - stages/common.py
        - stages/corpus.py

  word2vec:
    foreach: ${words.word2vec}
    do:
      cmd: python -m stages.word2vec ${key} data/words/corpora/${item.corpus}.txt data/words/vectors/${key}
      params:
        - words.word2vec.${key}
      outs:
        - data/words/vectors/${key}
      deps:
        - data/words/corpora/${item.corpus}.txt
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/words/params.py
        - mindgloss/words/skipgram.py
        - mindgloss/words/tokens.py
        - mindgloss/words/vectors.py
        - stages/__init__.py
        - stages/common.py
        - stages/word2vec.py

  pretrained_vectors:
    foreach: ${words.pretrained}
    do:
      cmd: python -m stages.pretrained_vectors ${key} data/words/vectors/${key}
      params:
        - words.pretrained.${key}
      outs:
        - data/words/vectors/${key}
      deps:
        - data/checked.json
        - ${item.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/words/params.py
        - mindgloss/words/pretrained.py
        - mindgloss/words/tokens.py
        - mindgloss/words/vectors.py
        - stages/__init__.py
        - stages/common.py
        - stages/pretrained_vectors.py

  # ---- Zero-shot recognition

  classes:
    foreach: ${zeroshot.backbones}
    do:
      cmd: >-
        python -m stages.classes
        data/index/${zeroshot.seen}/index.parquet
        data/features/${zeroshot.seen}/${item}.parquet
        data/classes/${item}
      outs:
        - data/classes/${item}
      deps:
        - data/index/${zeroshot.seen}/index.parquet
        - data/features/${zeroshot.seen}/${item}.parquet
        # code
        - mindgloss/__init__.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/core/tables.py
        - mindgloss/zeroshot/seen.py
        - stages/__init__.py
        - stages/classes.py
        - stages/common.py

  zeroshot_fit:
    foreach: ${zeroshot.models}
    do:
      cmd: >-
        python -m stages.zeroshot_fit
        ${key}
        data/classes/${item.backbone}
        data/words/wordnet.parquet
        data/words/vectors/${item.vectors}
        data/models/zeroshot/${key}
        metrics/plots/zeroshot_loss/${key}.csv
      params:
        - zeroshot.models.${key}
      outs:
        - data/models/zeroshot/${key}
      plots:
        - metrics/plots/zeroshot_loss/${key}.csv:
            {cache: false, x: epoch, y: loss, title: "Zero-shot loss, ${key}"}
      deps:
        - data/classes/${item.backbone}
        - data/words/wordnet.parquet
        - data/words/vectors/${item.vectors}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/devices.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/ranking.py
        - mindgloss/core/ridge.py
        - mindgloss/core/schedule.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/core/tables.py
        - mindgloss/core/training.py
        - mindgloss/vision/backbones.py
        - mindgloss/vision/decoding.py
        - mindgloss/vision/ilsvrc.py
        - mindgloss/vision/params.py
        - mindgloss/words/dictionary.py
        - mindgloss/words/lexicon.py
        - mindgloss/words/sentences.py
        - mindgloss/words/tokens.py
        - mindgloss/words/vectors.py
        - mindgloss/zeroshot/dem.py
        - mindgloss/zeroshot/descriptions.py
        - mindgloss/zeroshot/encoders.py
        - mindgloss/zeroshot/kernel.py
        - mindgloss/zeroshot/model.py
        - mindgloss/zeroshot/params.py
        - mindgloss/zeroshot/registry.py
        - mindgloss/zeroshot/seen.py
        - stages/__init__.py
        - stages/common.py
        - stages/zeroshot_fit.py

  zeroshot_score:
    foreach: ${zeroshot.models}
    do:
      cmd: >-
        python -m stages.zeroshot_score
        data/models/zeroshot/${key}
        data/index/${zeroshot.unseen}/index.parquet
        data/features/${zeroshot.unseen}/${item.backbone}.parquet
        data/words/wordnet.parquet
        data/words/vectors/${item.vectors}
        data/results/zeroshot/${key}.parquet
        metrics/zeroshot/${key}.json
        metrics/plots/hits/${key}.csv
      params:
        - generated_data
      outs:
        - data/results/zeroshot/${key}.parquet
      metrics:
        - metrics/zeroshot/${key}.json:
            cache: false
      plots:
        - metrics/plots/hits/${key}.csv:
            {cache: false, x: k, y: hit, title: "Hit@K, ${key}"}
      deps:
        - data/models/zeroshot/${key}
        - data/index/${zeroshot.unseen}/index.parquet
        - data/features/${zeroshot.unseen}/${item.backbone}.parquet
        - data/words/wordnet.parquet
        - data/words/vectors/${item.vectors}
        # code
        - mindgloss/__init__.py
        - mindgloss/core/devices.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/intervals.py
        - mindgloss/core/progress.py
        - mindgloss/core/ranking.py
        - mindgloss/core/ridge.py
        - mindgloss/core/schedule.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/core/tables.py
        - mindgloss/core/training.py
        - mindgloss/vision/backbones.py
        - mindgloss/vision/decoding.py
        - mindgloss/vision/ilsvrc.py
        - mindgloss/vision/params.py
        - mindgloss/words/dictionary.py
        - mindgloss/words/lexicon.py
        - mindgloss/words/sentences.py
        - mindgloss/words/tokens.py
        - mindgloss/words/vectors.py
        - mindgloss/zeroshot/dem.py
        - mindgloss/zeroshot/descriptions.py
        - mindgloss/zeroshot/encoders.py
        - mindgloss/zeroshot/evaluation.py
        - mindgloss/zeroshot/kernel.py
        - mindgloss/zeroshot/model.py
        - mindgloss/zeroshot/params.py
        - mindgloss/zeroshot/registry.py
        - mindgloss/zeroshot/seen.py
        - stages/__init__.py
        - stages/common.py
        - stages/zeroshot_score.py

  # ---- Captions

  captions:
    foreach: ${caption.datasets}
    do:
      cmd: python -m stages.captions ${key} data/index data/captions/${key}.parquet
      params:
        - caption.datasets.${key}
        - brain.studies
      outs:
        - data/captions/${key}.parquet
      deps:
        - ${item.path}
        - data/index
        # code
        - mindgloss/__init__.py
        - mindgloss/captioning/ptb.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/coco.py
        - mindgloss/vision/sources.py
        - stages/__init__.py
        - stages/captions.py
        - stages/common.py

  caption_fit:
    foreach: ${caption.models}
    do:
      cmd: >-
        python -m stages.caption_fit
        ${key}
        data/captions/${item.dataset}.parquet
        data/features/${item.dataset}/${item.backbone}.parquet
        data/models/caption/${key}
        metrics/plots/caption_loss/${key}.csv
      params:
        - caption.models.${key}
      outs:
        - data/models/caption/${key}
      plots:
        - metrics/plots/caption_loss/${key}.csv:
            {cache: false, x: epoch, y: loss, title: "Captioner's loss, ${key}"}
      deps:
        - data/captions/${item.dataset}.parquet
        - data/features/${item.dataset}/${item.backbone}.parquet
        # code
        - mindgloss/__init__.py
        - mindgloss/captioning/consensus.py
        - mindgloss/captioning/denoising.py
        - mindgloss/captioning/fitting.py
        - mindgloss/captioning/models.py
        - mindgloss/captioning/networks.py
        - mindgloss/captioning/ngrams.py
        - mindgloss/captioning/params.py
        - mindgloss/captioning/ptb.py
        - mindgloss/captioning/retrieval.py
        - mindgloss/captioning/scores.py
        - mindgloss/captioning/search.py
        - mindgloss/captioning/vocabulary.py
        - mindgloss/core/devices.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/ranking.py
        - mindgloss/core/ridge.py
        - mindgloss/core/schedule.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/core/tables.py
        - mindgloss/core/training.py
        - stages/__init__.py
        - stages/caption_fit.py
        - stages/common.py

  caption_score:
    foreach: ${caption.models}
    do:
      cmd: >-
        python -m stages.caption_score
        data/models/caption/${key}
        data/captions/${item.dataset}.parquet
        data/features/${item.dataset}/${item.backbone}.parquet
        data/results/caption/${key}.parquet
        metrics/caption/${key}.json
      params:
        - generated_data
      outs:
        - data/results/caption/${key}.parquet
      metrics:
        - metrics/caption/${key}.json:
            cache: false
      deps:
        - data/models/caption/${key}
        - data/captions/${item.dataset}.parquet
        - data/features/${item.dataset}/${item.backbone}.parquet
        # code
        - mindgloss/__init__.py
        - mindgloss/captioning/consensus.py
        - mindgloss/captioning/denoising.py
        - mindgloss/captioning/evaluation.py
        - mindgloss/captioning/models.py
        - mindgloss/captioning/networks.py
        - mindgloss/captioning/ngrams.py
        - mindgloss/captioning/params.py
        - mindgloss/captioning/ptb.py
        - mindgloss/captioning/retrieval.py
        - mindgloss/captioning/scores.py
        - mindgloss/captioning/search.py
        - mindgloss/captioning/vocabulary.py
        - mindgloss/core/devices.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/intervals.py
        - mindgloss/core/progress.py
        - mindgloss/core/ranking.py
        - mindgloss/core/ridge.py
        - mindgloss/core/schedule.py
        - mindgloss/core/schema.py
        - mindgloss/core/stored.py
        - mindgloss/core/tables.py
        - mindgloss/core/training.py
        - stages/__init__.py
        - stages/caption_score.py
        - stages/common.py

  # ---- The brain

  responses:
    foreach: ${brain.studies}
    do:
      cmd: python -m stages.responses ${key} data/responses/${key}
      params:
        - brain.studies.${key}.read
      outs:
        - data/responses/${key}
      deps:
        - data/checked.json
        - ${item.read.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/brain/recording.py
        - mindgloss/brain/timeseries.py
        - mindgloss/brain/timing.py
        - mindgloss/brain/volumes.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/progress.py
        - mindgloss/core/schema.py
        - mindgloss/core/sheets.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/bids.py
        - mindgloss/datasets/bids_layout.py
        - mindgloss/datasets/bold5000.py
        - mindgloss/datasets/regions.py
        - mindgloss/datasets/studies.py
        - mindgloss/datasets/study_folder.py
        - mindgloss/datasets/study_params.py
        - stages/__init__.py
        - stages/common.py
        - stages/responses.py

  design:
    foreach: ${brain.studies}
    do:
      cmd: >-
        python -m stages.design
        ${key}
        data/responses/${key}
        data/index/${item.pictures}/index.parquet
        data/features/${item.pictures}
        data/designs/${key}
      params:
        - brain.studies.${key}.split
        - brain.backbones
      outs:
        - data/designs/${key}
      deps:
        - data/responses/${key}
        - data/index/${item.pictures}/index.parquet
        - data/features/${item.pictures}
        # code
        - mindgloss/__init__.py
        - mindgloss/brain/design.py
        - mindgloss/brain/recording.py
        - mindgloss/brain/splits.py
        - mindgloss/core/errors.py
        - mindgloss/core/features.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/schema.py
        - mindgloss/core/tables.py
        - stages/__init__.py
        - stages/common.py
        - stages/design.py

  decode:
    matrix:
      study: ${brain.studies}
      backbone: ${brain.backbones}
      decoder: ${brain.decoders}
    cmd: >-
      python -m stages.decode
      ${item.decoder}
      data/responses/${item.study}
      data/designs/${item.study}
      data/designs/${item.study}/features/${item.backbone}.parquet
      data/models/decode/${item.study}/${item.backbone}/${item.decoder}
      data/results/decode/${item.study}/${item.backbone}/${item.decoder}.parquet
      metrics/decode/${item.study}/${item.backbone}/${item.decoder}.json
    params:
      - generated_data
      - brain.decoders.${item.decoder}
    outs:
      - data/models/decode/${item.study}/${item.backbone}/${item.decoder}
      - data/results/decode/${item.study}/${item.backbone}/${item.decoder}.parquet
    metrics:
      - metrics/decode/${item.study}/${item.backbone}/${item.decoder}.json:
          cache: false
    deps:
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${item.backbone}.parquet
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/decoded.py
      - mindgloss/brain/decoders/base.py
      - mindgloss/brain/decoders/linear.py
      - mindgloss/brain/decoders/networks.py
      - mindgloss/brain/decoders/params.py
      - mindgloss/brain/decoders/whitened.py
      - mindgloss/brain/decoding.py
      - mindgloss/brain/design.py
      - mindgloss/brain/evaluation.py
      - mindgloss/brain/identification.py
      - mindgloss/brain/recording.py
      - mindgloss/brain/splits.py
      - mindgloss/core/devices.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/intervals.py
      - mindgloss/core/progress.py
      - mindgloss/core/ranking.py
      - mindgloss/core/ridge.py
      - mindgloss/core/schedule.py
      - mindgloss/core/schema.py
      - mindgloss/core/stored.py
      - mindgloss/core/tables.py
      - mindgloss/core/training.py
      - stages/__init__.py
      - stages/common.py
      - stages/decode.py

  encode:
    matrix:
      study: ${brain.studies}
      backbone: ${encode.backbones}
    cmd: >-
      python -m stages.encode
      data/responses/${item.study}
      data/designs/${item.study}
      data/designs/${item.study}/features/${item.backbone}.parquet
      data/voxels/${item.study}/${item.backbone}.parquet
      metrics/encode/${item.study}/${item.backbone}.json
    params:
      - generated_data
      - encode.settings
    outs:
      - data/voxels/${item.study}/${item.backbone}.parquet
    metrics:
      - metrics/encode/${item.study}/${item.backbone}.json:
          cache: false
    deps:
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${item.backbone}.parquet
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/design.py
      - mindgloss/brain/encoding.py
      - mindgloss/brain/encoding_params.py
      - mindgloss/brain/recording.py
      - mindgloss/brain/splits.py
      - mindgloss/brain/voxel_scores.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/progress.py
      - mindgloss/core/ridge.py
      - mindgloss/core/schema.py
      - mindgloss/core/tables.py
      - stages/__init__.py
      - stages/common.py
      - stages/encode.py

  maps:
    matrix:
      study: ${brain.studies}
      backbone: ${encode.backbones}
    cmd: >-
      python -m stages.maps
      data/responses/${item.study}
      data/voxels/${item.study}/${item.backbone}.parquet
      data/results/maps/${item.study}/${item.backbone}
    params:
      - encode.pictures
    outs:
      - data/results/maps/${item.study}/${item.backbone}
    deps:
      - data/responses/${item.study}
      - data/voxels/${item.study}/${item.backbone}.parquet
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/maps.py
      - mindgloss/brain/recording.py
      - mindgloss/core/errors.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/schema.py
      - mindgloss/core/tables.py
      - stages/__init__.py
      - stages/common.py
      - stages/maps.py

  # ---- From the brain to words

  references:
    foreach: ${brain_caption.references}
    do:
      cmd: >-
        python -m stages.references
        ${key}
        data/responses/${key}/trials.parquet
        data/references/${key}.parquet
      params:
        - brain_caption.references.${key}
      outs:
        - data/references/${key}.parquet
      deps:
        - data/responses/${key}/trials.parquet
        - ${item.path}
        # code
        - mindgloss/__init__.py
        - mindgloss/captioning/ptb.py
        - mindgloss/core/errors.py
        - mindgloss/core/files.py
        - mindgloss/core/imports.py
        - mindgloss/core/schema.py
        - mindgloss/core/tables.py
        - mindgloss/datasets/coco.py
        - mindgloss/vision/sources.py
        - stages/__init__.py
        - stages/common.py
        - stages/references.py

  brain_caption:
    matrix:
      study: ${brain_caption.references}
      decoder: ${brain_caption.decoders}
    cmd: >-
      python -m stages.brain_caption
      data/models/caption/${brain_caption.captioner}
      data/models/decode/${item.study}/${brain_caption.backbone}/${item.decoder}/predictions
      data/responses/${item.study}
      data/designs/${item.study}
      data/designs/${item.study}/features/${brain_caption.backbone}.parquet
      data/references/${item.study}.parquet
      data/results/brain_caption/${item.study}/${item.decoder}.parquet
      metrics/brain_caption/${item.study}/${item.decoder}.json
    params:
      - generated_data
    outs:
      - data/results/brain_caption/${item.study}/${item.decoder}.parquet
    metrics:
      - metrics/brain_caption/${item.study}/${item.decoder}.json:
          cache: false
    deps:
      - data/models/caption/${brain_caption.captioner}
      - data/models/decode/${item.study}/${brain_caption.backbone}/${item.decoder}/predictions
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${brain_caption.backbone}.parquet
      - data/references/${item.study}.parquet
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/decoded.py
      - mindgloss/brain/design.py
      - mindgloss/brain/recording.py
      - mindgloss/brain/splits.py
      - mindgloss/captioning/consensus.py
      - mindgloss/captioning/denoising.py
      - mindgloss/captioning/models.py
      - mindgloss/captioning/networks.py
      - mindgloss/captioning/ngrams.py
      - mindgloss/captioning/params.py
      - mindgloss/captioning/ptb.py
      - mindgloss/captioning/retrieval.py
      - mindgloss/captioning/scores.py
      - mindgloss/captioning/search.py
      - mindgloss/captioning/vocabulary.py
      - mindgloss/core/devices.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/intervals.py
      - mindgloss/core/progress.py
      - mindgloss/core/ranking.py
      - mindgloss/core/ridge.py
      - mindgloss/core/schedule.py
      - mindgloss/core/schema.py
      - mindgloss/core/stored.py
      - mindgloss/core/tables.py
      - mindgloss/core/training.py
      - mindgloss/joint/brain_caption.py
      - stages/__init__.py
      - stages/brain_caption.py
      - stages/common.py

  naming:
    matrix:
      study: ${naming.studies}
      decoder: ${naming.decoders}
    cmd: >-
      python -m stages.naming
      ${item.decoder}
      data/models/zeroshot/${naming.model}
      data/words/wordnet.parquet
      data/words/vectors/${naming.vectors}
      data/responses/${item.study}
      data/designs/${item.study}
      data/designs/${item.study}/features/${naming.backbone}.parquet
      data/models/naming/${item.study}/${item.decoder}
      data/results/naming/${item.study}/${item.decoder}.parquet
      metrics/naming/${item.study}/${item.decoder}.json
    params:
      - generated_data
      - brain.decoders.${item.decoder}
    outs:
      - data/models/naming/${item.study}/${item.decoder}
      - data/results/naming/${item.study}/${item.decoder}.parquet
    metrics:
      - metrics/naming/${item.study}/${item.decoder}.json:
          cache: false
    deps:
      - data/models/zeroshot/${naming.model}
      - data/words/wordnet.parquet
      - data/words/vectors/${naming.vectors}
      - data/responses/${item.study}
      - data/designs/${item.study}/folds.parquet
      - data/designs/${item.study}/stimuli.parquet
      - data/designs/${item.study}/features/${naming.backbone}.parquet
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/decoded.py
      - mindgloss/brain/decoders/base.py
      - mindgloss/brain/decoders/linear.py
      - mindgloss/brain/decoders/networks.py
      - mindgloss/brain/decoders/params.py
      - mindgloss/brain/decoders/whitened.py
      - mindgloss/brain/decoding.py
      - mindgloss/brain/design.py
      - mindgloss/brain/identification.py
      - mindgloss/brain/recording.py
      - mindgloss/brain/splits.py
      - mindgloss/core/devices.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/intervals.py
      - mindgloss/core/progress.py
      - mindgloss/core/ranking.py
      - mindgloss/core/ridge.py
      - mindgloss/core/schedule.py
      - mindgloss/core/schema.py
      - mindgloss/core/stored.py
      - mindgloss/core/tables.py
      - mindgloss/core/training.py
      - mindgloss/joint/naming.py
      - mindgloss/vision/backbones.py
      - mindgloss/vision/decoding.py
      - mindgloss/vision/ilsvrc.py
      - mindgloss/vision/params.py
      - mindgloss/words/dictionary.py
      - mindgloss/words/lexicon.py
      - mindgloss/words/sentences.py
      - mindgloss/words/tokens.py
      - mindgloss/words/vectors.py
      - mindgloss/zeroshot/dem.py
      - mindgloss/zeroshot/descriptions.py
      - mindgloss/zeroshot/encoders.py
      - mindgloss/zeroshot/kernel.py
      - mindgloss/zeroshot/model.py
      - mindgloss/zeroshot/params.py
      - mindgloss/zeroshot/registry.py
      - mindgloss/zeroshot/seen.py
      - stages/__init__.py
      - stages/common.py
      - stages/naming.py

  # ---- The report

  report:
    cmd: >-
      python -m stages.report
      metrics
      data/results
      data/index
      data/words/wordnet.parquet
      data/report/index.html
    params:
      - params.yaml:
    outs:
      - data/report/index.html
    deps:
      - metrics
      - data/results
      - data/index
      - data/words/wordnet.parquet
      - mindgloss/report/templates
      # code
      - mindgloss/__init__.py
      - mindgloss/brain/decoders/params.py
      - mindgloss/brain/encoding_params.py
      - mindgloss/brain/splits.py
      - mindgloss/brain/timing.py
      - mindgloss/captioning/params.py
      - mindgloss/captioning/ptb.py
      - mindgloss/core/errors.py
      - mindgloss/core/features.py
      - mindgloss/core/files.py
      - mindgloss/core/imports.py
      - mindgloss/core/progress.py
      - mindgloss/core/schedule.py
      - mindgloss/core/schema.py
      - mindgloss/core/sheets.py
      - mindgloss/core/tables.py
      - mindgloss/datasets/coco.py
      - mindgloss/datasets/demo/params.py
      - mindgloss/datasets/imagenet.py
      - mindgloss/datasets/own_features.py
      - mindgloss/datasets/picture_sets.py
      - mindgloss/datasets/study_params.py
      - mindgloss/report/page.py
      - mindgloss/report/results.py
      - mindgloss/report/scores.py
      - mindgloss/study/settings.py
      - mindgloss/vision/decoding.py
      - mindgloss/vision/index.py
      - mindgloss/vision/params.py
      - mindgloss/vision/sources.py
      - mindgloss/words/dictionary.py
      - mindgloss/words/params.py
      - mindgloss/words/tokens.py
      - mindgloss/zeroshot/params.py
      - stages/__init__.py
      - stages/common.py
      - stages/report.py
