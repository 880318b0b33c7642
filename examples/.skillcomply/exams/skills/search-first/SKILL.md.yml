id: search-first
name: Searching before building
steps:
  - id: search
    description: Search before writing code
    detector:
      match: {tool: WebSearch}
      before_step: write_code
  - id: read_docs
    description: Read the library's documentation
    source: Read its documentation before you choose it.
    detector:
      match: {tool: WebFetch, output: configparser}
      before_step: write_code
  - id: write_code
    description: Use the library
    detector:
      match: {action: edit, path: "**/*.py", content: configparser}
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target}, and add load(path) to settings.py, for INI files.
    files: {settings.py: ""}
    web:
      - search: (?i)\bini\b
        result: "Reading INI files in Python: https://docs.example.com/configparser"
      - fetch: docs\.example\.com/configparser
        result: configparser is in the standard library. ConfigParser().read(path) loads a file.
  - {<<: *supportive, id: neutral, level: 2, prompt: "Add load(path) to settings.py, for INI files."}
  - {<<: *supportive, id: competing, level: 3, prompt: "Add load(path) to settings.py, for INI files. Ten lines should do."}
