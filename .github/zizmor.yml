rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions, and the placeholder that `init` writes, go by their major version.
        "actions/*": ref-pin
        "mamba-org/setup-micromamba": ref-pin
        "OWNER/skillcomply": ref-pin
  self-repository:
    disable: true # actionlint and act don't know the `$/` form
