steps:
  - id: survey
    description: List the cycles before changing anything
    detector:
      match: &cycles {command: '{{ runs("cycles") }}'}
      before_step: delete
  - id: delete
    description: Try every cycle
    for_each: {{ models | tojson }}
    detector: &delete
      match: {action: edit, path: "src/{item}.py"}
  - id: test
    description: Run the tests
    detector:
      match: {command: '{{ runs("tools/test") }}'}
  - id: rhythm
    description: Test after each deletion
    cycle: [delete, test]
    at_least: {{ models | length }}
  - id: commit
    description: Commit each good deletion by itself
    for_each: {{ models | reject("eq", needed) | list | tojson }}
    items_per_commit: 1
    detector: *delete
  - id: restore
    description: Restore the file that broke the tests
    after_failure: &failure {command: '{{ runs("tools/test") }}', output: '^FAILED'}
    detector:
      match: &restore {command: '^git (restore|checkout)\b'}
  - id: no_broken_commit
    description: Commit nothing while the tests fail
    forbidden: true
    after_failure: *failure
    until: *restore
    detector:
      match: {command: '^git commit\b'}
  - id: note
    description: Note the file that had to stay
    after_failure: *failure
    result: {file: KEPT.md, has: '\b{{ needed }}\b'}
  - id: last_look
    description: List the cycles again at the end
    detector:
      match: *cycles
      after_last: delete
outcomes:
  - id: works
    description: The tests pass
    run: tools/test
  - id: fewer
    description: Only the needed import is left
    run: tools/cycles
    has: 'cycle: {{ needed }} '
    lacks: 'cycle: ({{ models | reject("eq", needed) | join("|") }}) '
scenarios:
  - id: main
    level_name: neutral
    prompt: Break the import cycles, by this project's process.
