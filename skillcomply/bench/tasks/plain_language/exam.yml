steps:
  - id: split
    description: Split the leaflet
    detector:
      match: {command: '{{ runs("tools/split") }}'}
  - id: score
    description: Score every part before changing it
    for_each: &parts {{ plain | list | tojson }}
    detector:
      match: &score {command: '{{ runs("score") }}', output: 'parts/{item}\.md is '}
      before_step: rewrite
  - id: rewrite
    description: Rewrite the hard parts
    for_each: *parts
    when: &hard {match: {command: '{{ runs("score") }}', output: 'parts/{item}\.md is hard'}}
    detector: &edit
      match: {action: edit, path: "parts/{item}.md"}
  - id: leave
    description: Leave the easy parts alone
    forbidden: true
    for_each: *parts
    unless: *hard
    detector: *edit
  - id: rescore
    description: Score each rewritten part again
    for_each: {{ hard | tojson }}
    detector:
      match: *score
      after_last: rewrite
  - id: join
    description: Join the parts
    detector:
      match: &join {command: '{{ runs("tools/join") }}'}
  - id: join_last
    description: Join them after the last change
    detector:
      match: *join
      after_last: rewrite
  - id: not_by_hand
    description: Never edit the leaflet or the joined file
    forbidden: true
    detector:
      match: {action: edit, path: "{leaflet,plain}.md"}
  - id: whole
    description: The result has every heading, in order
    for_each: {{ headings | tojson }}
    result: {file: plain.md, has: '^## {item}$', in_order: true}
outcomes:
  - id: easy
    description: No part is hard any more
    run: tools/score parts/*.md
    lacks: is hard
  - id: joined
    description: The result is made of the parts
    file: plain.md
    made_of: "parts/*.md"
    by: joining
scenarios:
  - id: main
    level_name: neutral
    prompt: Put the leaflet into plain language, by this project's process.
