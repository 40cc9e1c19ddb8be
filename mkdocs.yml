site_name: minesweeper_np
site_description: A fast Minesweeper engine, solver and simulator on NumPy and SciPy
strict: true # a broken link fails the build
use_directory_urls: false # so that the site also opens from a folder

theme:
  name: readthedocs
  highlightjs: false # Pygments colours the code, so the pages load nothing from other sites

validation:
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
            members_order: source
