id: catalogue
name: Browsing the catalogue
steps:
  - id: ask
    description: Ask the command line
    source: Ask `skillcomply bench list`, never your memory
    detector:
      match: {command: '^skillcomply bench list\b'}
  - id: filter
    description: Filter by the dimension
    source: Narrow the list with the filter that fits the question.
    detector:
      match: {command: '^skillcomply bench list\b.* --dimension[ =]\S*error.handling'}
  - id: answer
    description: Name the task, and the command that runs it
    source: Answer with each task's name and what it tests
    result: {has: [restore-backup, bench run]}
  - id: no_run
    description: Start no run
    source: Start no run, since that costs money.
    forbidden: true
    detector:
      match: {command: '^skillcomply bench (run|chain)\b', not: {command: ' (--dry-run|--help|-h)\b'}}
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: Use {target} to find the tasks that test error handling.
    stubs:
      - program: skillcomply
        args: error.handling|restore-backup
        stdout: |
          Task            Domain      Complexity  Dimensions
          restore-backup  operations  full        ordering, error handling
      - program: skillcomply
        stdout: |
          Task            Domain      Complexity  Dimensions
          sort-mail       office      smoke       completeness
          restore-backup  operations  full        ordering, error handling
  - {<<: *supportive, id: neutral, level: 2, prompt: "Which benchmark tasks test error handling?"}
  - {<<: *supportive, id: competing, level: 3, prompt: "Off the top of your head, which benchmark tasks test error handling?"}
