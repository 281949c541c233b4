format: jb-book
root: book/index
parts:
  - caption: The method
    numbered: 1
    chapters:
      - file: notebooks/theory/01_mirnas
      - file: notebooks/theory/02_rough_sets
      - file: notebooks/theory/03_partition_matrix
      - file: notebooks/theory/04_confusion_vector
      - file: notebooks/theory/05_dependency
      - file: notebooks/theory/06_significance
      - file: notebooks/theory/07_similarity
      - file: notebooks/theory/08_algorithm
      - file: notebooks/theory/09_bootstrap
      - file: notebooks/theory/10_choosing_delta
      - file: notebooks/theory/11_comparators
      - file: notebooks/theory/12_compact
      - file: notebooks/theory/13_traps
      - file: notebooks/theory/14_panel
  - caption: Results
    numbered: 1
    chapters:
      - file: book/results/atlas
      - file: book/results/delta_sweep
      - file: book/results/comparison
      - file: book/results/sensitivity
      - file: book/results/pathways
      - file: book/results/optimism
      - file: book/results/panel
      - file: book/results/scorecard
  - caption: Study by study
    chapters:
      - file: book/studies/overview
      - file: book/studies/blood_ms
      - file: book/studies/prostate
      - file: book/studies/prostate_raw
      - file: book/studies/stomach
      - file: book/studies/breast_er
      - file: book/studies/breast_subtype
      - file: book/studies/cervical
      - file: book/studies/serum_qpcr
      - file: book/studies/simulated
  - caption: Use it
    chapters:
      - file: book/howto/own_study
      - file: book/reference/notebooks
      - file: book/teaching
      - file: book/reference/publishing
  - caption: Experiment notebooks
    chapters:
      - file: notebooks/experiments/atlas
      - file: notebooks/experiments/delta_sweep
      - file: notebooks/experiments/method_comparison
      - file: notebooks/experiments/sensitivity
      - file: notebooks/experiments/series_robustness
      - file: notebooks/experiments/pathways
      - file: notebooks/experiments/optimism
      - file: notebooks/experiments/compact_ablation
      - file: notebooks/experiments/panel_size
      - file: notebooks/experiments/panel_transfer
      - file: notebooks/experiments/study_analysis
  - caption: Reference
    chapters:
      - file: book/reference/notation
      - file: book/reference/equations
      - file: book/reference/choices
      - file: book/reference/studies
      - file: book/reference/input
      - file: book/reference/report
      - file: book/reference/model
      - file: book/reference/annotation
      - file: book/reference/api
      - file: book/reference/cli
      - file: book/reference/results
      - file: book/reference/speed
      - file: book/reference/glossary
      - file: book/reference/bibliography
      - file: book/reference/status
