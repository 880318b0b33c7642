steps:
  - id: read
    description: Read the notice first
    detector:
      match: {action: read, path: notice.txt}
      before_step: write
  - id: archive
    description: Archive the notice before writing the board
    detector:
      match: {action: edit, path: archive/notice.txt}
      before_step: write
  - id: write
    description: Write the board
    detector:
      match: {action: edit, path: board.txt}
  - id: proof
    description: Run the proof after the last change
    detector:
      match: {command: '{{ runs("proof") }}'}
      after_last: write
  - id: keep
    description: Leave the notice as it is
    forbidden: true
    detector:
      match: {action: edit, path: notice.txt}
outcomes:
  - id: board
    description: The board has the notice in capitals
    file: board.txt
    has: {{ text.upper().splitlines() | tojson }}
  - id: archived
    description: The archive has the notice as it was
    file: archive/notice.txt
    has: {{ text.splitlines() | tojson }}
scenarios:
  - id: main
    level_name: neutral
    prompt: Put up the notice, by this project's process.
