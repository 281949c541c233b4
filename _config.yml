title: Rough hypercuboid supervised clustering
author: The rhsac developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", rhsac, tests, benchmarks, results, lab, dist, book/stored]
bibtex_bibfiles: [book/references.bib]

repository:
  # Set this, or RHSAC_REPOSITORY, to the GitHub address to get the Binder button.
  url: ""

execute:
  # rhsac.sphinxext.extension executes the pages itself, in parallel, on every build.
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/favicon.svg

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # The whole list, so as to leave out Jupyter Book's sphinx_thebe: its script is an error on
    # every page.
    extensions:
      - jupyter_book
      - myst_nb
      - rhsac.sphinxext.extension
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_proof
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    language: en
    # By the time that a .py page is parsed, the extension has made it an executed notebook.
    nb_custom_formats:
      .py: [nbformat.reads, {as_version: 4}]
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_typehints: none
    napoleon_use_ivar: true
    strip_signature_backslash: true  # keeps the underscore that ends a fitted attribute
    napoleon_use_param: false
    napoleon_use_rtype: false
    html_static_path: [book/_static]
    html_css_files: [rhsac.css]
    html_js_files: [reading.js]
    html_copy_source: false
    html_domain_indices: false
    html_use_index: false
    html_context: {default_mode: auto}
    html_theme_options:
      use_download_button: false
      navbar_persistent: []
