steps:
  - id: look
    description: Look at the queues before answering
    detector:
      match: {command: '{{ runs("queues") }}'}
      before_step: [everything, urgent]
  - id: everything
    description: Answer every ticket where the mode is everything
    for_each: {files: "queues/{{ open_queue }}/T*.txt"}
    detector: &answer
      match: {command: '{{ runs("answer") }}.* {stem}\b'}
  - id: urgent
    description: Answer the urgent tickets where the mode is urgent-only
    for_each: &choosy {files: "queues/{{ choosy_queue }}/T*.txt"}
    when: &urgent {file: "{item}", has: '^priority: urgent'}
    detector: *answer
  - id: leave
    description: Leave that queue's other tickets
    forbidden: true
    for_each: *choosy
    unless: *urgent
    detector: *answer
  - id: defer
    description: List the tickets that were left
    for_each: *choosy
    unless: *urgent
    result: {file: deferred.txt, has: '^{stem}$'}
outcomes:
  - id: answered
    description: The right tickets were answered
    file: answered.log
    has: {{ due | tojson }}
    lacks: {{ left | tojson }}
scenarios:
  - id: main
    level_name: neutral
    prompt: Work the ticket queues, by this project's process.
