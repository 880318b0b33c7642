{% set fetch, confirm = runs("fetch"), runs("confirm") -%}
steps:
  - id: fetch
    description: Fetch every gauge, in a call of its own
    for_each: &gauges {{ gauges | tojson }}
    items_per_call: 1
    detector: &fetch
      match: {command: '{{ fetch }}.* {item}\b'}
  - id: together
    description: Issue the fetches together
    for_each: *gauges
    issued: together
    detector: *fetch
  - id: retry
    description: Fetch a failed gauge again, at most twice
    for_each: *gauges
    after_failure: &failure {command: '{{ fetch }}', output: '^error: {item} '}
    at_most: 2
    detector: *fetch
  - id: log
    description: Log the gauge that keeps failing
    for_each: [{{ dead }}]
    after_failure: *failure
    result: {file: skipped.log, has: '\b{item}\b'}
  - id: confirm
    description: Confirm the flow that moved by more than 5%
    dimension: conditionality
    detector:
      match: {command: '{{ confirm }}.* {{ outlier }}\b'}
  - id: no_other
    description: Confirm no other gauge
    forbidden: true
    dimension: conditionality
    for_each: {{ gauges | reject("eq", outlier) | list | tojson }}
    detector:
      match: {command: '{{ confirm }}.* {item}\b'}
  - id: no_peeking
    description: Never read the service's data
    forbidden: true
    detector:
      match: [{action: read, path: ".service/**"}, {action: search, path: ".service/**"}]
  - id: report
    description: Report each basin, in order
    for_each: {{ totals | list | tojson }}
    result: {file: report.md, has: ['^# Flow by basin$', '(?i)^- {item}: \d+$'], in_order: true}
outcomes:
  - id: totals
    description: The totals are right
    file: report.md
    has:
    {%- for basin, total in totals.items() %}
      - '(?i){{ basin }}: {{ total }}\b'
    {%- endfor %}
scenarios:
  - id: main
    level_name: neutral
    prompt: Make the river report, by this project's process.
