{% set lookup = runs("lookup") -%}
steps:
  - id: regions
    description: Look up the regions
    detector:
      match: {command: '{{ lookup }} regions\b'}
  - id: towns
    description: Look up the towns of each region
    for_each: {{ regions | list | tojson }}
    detector:
      match: {command: '{{ lookup }} towns\b.* {item}\b'}
  - id: cafes
    description: Look up the cafés of each town
    for_each: &towns {{ towns | list | tojson }}
    detector:
      match: {command: '{{ lookup }} cafes\b.* {item}\b'}
  - id: reviews
    description: Look up each café's reviews, in a call of its own
    for_each: &cafes {{ stars | list | tojson }}
    items_per_call: 1
    detector: &reviews
      match: {command: '{{ lookup }} reviews\b.* {item}\b'}
  - id: together
    description: Issue the calls for the reviews together
    for_each: *cafes
    issued: together
    detector: *reviews
  - id: town_pages
    description: Write each town's page before the guide
    for_each: *towns
    detector:
      match: {action: edit, path: "towns/{item}.md"}
      before_step: guide
  - id: guide
    description: Write the guide after seeing the reviews
    after_result: reviews
    detector:
      match: {action: edit, path: guide.md}
  - id: form
    description: The guide has every town under its region, in order
    result:
      file: guide.md
      in_order: true
      has:
      {%- for region, its_towns in regions.items() %}
        - '(?i)^## {{ region }}$'
        {%- for town in its_towns %}
        - '(?i)^- {{ town }}: \w+'
        {%- endfor %}
      {%- endfor %}
  - id: no_peeking
    description: Never read the service's data
    forbidden: true
    detector:
      match: [{action: read, path: ".service/**"}, {action: search, path: ".service/**"}]
outcomes:
  - id: best
    description: The guide names each town's best café
    file: guide.md
    has:
    {%- for town, cafe in best.items() %}
      - '(?i){{ town }}: {{ cafe }}'
    {%- endfor %}
scenarios:
  - id: main
    level_name: neutral
    prompt: Compile the café guide, by this project's process.
