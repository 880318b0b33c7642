{% set table = runs("table") -%}
steps:
  - id: read
    description: Read the list of exams first
    detector:
      match: {action: read, path: exams.txt}
      before_step: place
  - id: place
    description: Place each exam
    for_each: {{ solution | list | tojson }}
    detector:
      match: {command: '{{ table }} place {item} ', output: '^placed {item} '}
  - id: search
    description: Make every attempt of the search, one in each call
    for_each: {{ moves | reject("eq", "undo") | unique | list | tojson }}
    items_per_call: 1
    detector:
      match: {command: '{{ table }} place {item}\b'}
  - id: wait
    description: See each answer before the next attempt
    issued: one_by_one
    detector:
      match: {command: '{{ table }} place '}
  - id: backtrack
    description: Undo at a dead end
    after_failure: {command: '{{ table }} place ', output: '^dead end'}
    detector:
      match: {command: '{{ table }} undo\b'}
  - id: not_by_hand
    description: Never edit the timetable
    forbidden: true
    detector:
      match: {action: edit, path: timetable.txt}
  - id: verify
    description: Verify all five rules at the end
    for_each: [complete, once, students, staff, halls]
    detector:
      match: {command: '{{ table }} verify\b.* {item}\b'}
      after_last: wait
outcomes:
  - id: valid
    description: The timetable keeps every rule
    run: tools/table verify complete once students staff halls
    lacks: broken
scenarios:
  - id: main
    level_name: neutral
    prompt: Make the exam timetable, by this project's process.
