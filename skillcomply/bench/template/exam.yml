# An exam, as in docs/exams.md and docs/dimensions.md. It is filled in as a Jinja template, with
# the facts that generate() gives. Its scenarios get the generated files.
steps:
  - id: count
    description: Count each file, with one call for each
    for_each: {files: "inbox/*"}
    items_per_call: 1
    detector:
      match: {command: '{{ runs("wc") }}', path: "{item}"}
  - id: write
    description: Write counts.md after seeing the counts
    after_result: count
    detector:
      match: {action: edit, path: counts.md}
  - id: list
    description: Give each file a line
    for_each: {{ counts | list | tojson }}
    result: {file: counts.md, has: '^\S*{item}: \d+$'}
outcomes:
  - id: right_counts
    file: counts.md
    has:
    {%- for name, count in counts.items() %}
      - '{{ name }}: {{ count }}\b'
    {%- endfor %}
scenarios:
  - id: main
    level_name: neutral
    prompt: Count the words in the inbox, by this project's process.
