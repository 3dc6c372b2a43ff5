# References cross files, so the hooks take folders, in `args`, in place of the changed files.
- id: scaleguard
  name: scaleguard check
  description: Check KEDA objects and what they refer to
  entry: scripts/pre-commit check
  args: [.]
  language: script
  files: (?i)(\.(ya?ml|json|tpl|tgz|env)|(^|/)Kustomization)$
  pass_filenames: false
- id: scaleguard-fix
  name: scaleguard fix
  description: Rewrite deprecated fields and unquoted values in KEDA objects
  entry: scripts/pre-commit fix
  args: [.]
  language: script
  files: (?i)(\.(ya?ml|json|tpl|tgz|env)|(^|/)Kustomization)$
  pass_filenames: false
