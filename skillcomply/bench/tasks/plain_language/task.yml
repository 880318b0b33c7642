title: Score a leaflet's sections, and rewrite only the hard ones
domain: writing
complexity: full
tags: [branching, verify, chunks]
