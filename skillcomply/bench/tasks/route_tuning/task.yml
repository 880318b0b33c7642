title: Write a route solver, and tune slow cases at most three times
domain: code
complexity: full
tags: [loop, retry, report]
