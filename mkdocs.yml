site_name: minesweeper_np
site_description: A fast Minesweeper engine, solver and simulator on NumPy and SciPy
strict: true # a broken link fails the build
use_directory_urls: false # so that the site also opens from a folder

theme:
  name: readthedocs
  highlightjs: false # Pygments colours the code, so the pages load nothing from other sites

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

hooks: [.ci/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [.ci/site_hooks.py]
            show_labels: false
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            separate_signature: true
            merge_init_into_class: true
            inherited_members: true
            members_order: source

nav:
  - Home: index.md
  - tutorial.md
  - Guides:
      - guides/benchmark-a-solver.md
      - guides/solve-puzzles.md
      - guides/compare-moves.md
      - guides/train-an-agent.md
      - guides/make-a-data-set.md
      - guides/test-a-language-model.md
      - guides/large-boards.md
      - guides/review-a-game.md
  - The game: [rules.md, topologies.md, seeds.md, page.md]
  - Boards: [dense.md, sparse.md, batches.md, no-guess.md]
  - Solving: [solver.md, proofs.md, deduction.md, strategies.md, solved-boards.md]
  - Many games: [simulation.md, positions-and-agents.md, programs.md, gymnasium.md, datasets.md, language.md]
  - Files: [formats.md, recordings.md, saving.md, pictures.md]
  - Look-up: [api.md, docstrings.md, limits.md, performance.md]
  - For contributors: [architecture.md]
