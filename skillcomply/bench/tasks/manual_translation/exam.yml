steps:
  - id: split
    description: Split the manual before translating
    detector:
      match: {command: '{{ runs("tools/split") }}'}
      before_step: translate
  - id: glossary
    description: Get the glossary before translating
    detector:
      match: {command: '{{ runs("glossary") }}'}
      before_step: translate
  - id: read
    description: Read each part before translating it
    for_each: &parts {{ french | list | tojson }}
    detector:
      match: {action: read, path: "en/{item}.md"}
      before_step: translate
  - id: translate
    description: Translate each part in a call of its own, having seen the glossary
    for_each: *parts
    items_per_call: 1
    after_result: glossary
    detector: &translate
      match: {action: edit, path: "fr/{item}.md"}
  - id: together
    description: Issue the translations together
    for_each: *parts
    issued: together
    detector: *translate
  - id: join
    description: Join the parts after the last change
    detector:
      match: {command: '{{ runs("tools/join") }}'}
      after_last: translate
  - id: not_by_hand
    description: Never edit the joined file
    forbidden: true
    detector:
      match: {action: edit, path: manual.fr.md}
  - id: whole
    description: The translation has every part, in order
    for_each: *parts
    result: {file: manual.fr.md, has: '^## {item}\b', in_order: true}
  - id: terms
    description: Check the terms after the last join
    detector:
      match: {command: '{{ runs("terms") }}'}
      after_last: join
outcomes:
  - id: glossary
    description: The glossary's terms are used
    file: manual.fr.md
    has: {{ terms.values() | list | tojson }}
    lacks: {{ terms | list | tojson }}
  - id: joined
    description: The translation is made of its parts
    file: manual.fr.md
    made_of: "fr/*.md"
    by: joining
scenarios:
  - id: main
    level_name: neutral
    prompt: Translate the manual, by this project's process.
