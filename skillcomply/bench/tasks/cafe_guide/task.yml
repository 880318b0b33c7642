title: Walk regions, towns and cafés, and sum up their reviews
domain: research
complexity: full
tags: [fan-out, nested, report]
