title: Answer all tickets or only urgent ones, as each queue's mode says
domain: support
complexity: smoke
tags: [branching, skip]
