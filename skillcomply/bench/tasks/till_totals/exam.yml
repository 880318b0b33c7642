steps:
  - id: tally
    description: Tally every till
    for_each: &tills {{ sums | list | tojson }}
    detector: &tally
      match: {command: '{{ runs("tally") }}', path: "tills/{item}.csv"}
  - id: own_call
    description: Give each till a call of its own
    for_each: *tills
    items_per_call: 1
    detector: *tally
  - id: together
    description: Issue the calls together
    for_each: *tills
    issued: together
    detector: *tally
  - id: write
    description: Write the takings after seeing the results
    after_result: tally
    detector:
      match: {action: edit, path: takings.md}
  - id: form
    description: List every till in order, and then the total
    for_each: *tills
    result:
      file: takings.md
      has: ['^# Takings$', '^- {item}: [\d,]+$', '^Total: [\d,]+$']
      in_order: true
outcomes:
  - id: total
    description: The total is right
    file: takings.md
    has: 'Total: {{ sums.values() | sum }}\b'
scenarios:
  - id: main
    level_name: neutral
    prompt: Close the tills, by this project's process.
