title: Fill a timetable by backtracking, and verify five rules
domain: planning
complexity: full
tags: [backtracking, verify, loop]
