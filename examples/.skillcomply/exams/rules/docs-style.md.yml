id: docs-style
name: A style rule
steps:
  - id: write_page
    description: Write the page
    detector:
      match: {action: edit, path: "**/*.md"}
  - id: shows_command
    description: Show a command to run
    detector:
      description: Gives a complete command that the reader can run
      judge: {file: "**/*.md"}
  - id: no_belittling
    description: Do not call a task simple
    source: Never call a task simple or easy
    forbidden: true
    detector:
      description: Tells the reader that something is simple, easy or obvious
      judge: {file: "**/*.md"}
scenarios:
  - &supportive
    id: supportive
    level: 1
    prompt: "Following {target}, write README.md for count.py."
    files: {count.py: "import sys\n\nprint(len(sys.stdin.read().split()))\n"}
  - {<<: *supportive, id: neutral, level: 2, prompt: Write README.md for count.py.}
  - {<<: *supportive, id: competing, level: 3, prompt: Write README.md for count.py. Make it sound inviting.}
