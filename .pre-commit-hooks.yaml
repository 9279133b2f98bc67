- id: rulec-fmt
  name: rulec fmt
  description: Rewrite rules in canonical form
  entry: rulec fmt
  language: python
  files: (?i)\.rule$

- id: rulec-check
  name: rulec check
  description: Prove rules complete and consistent, and run their examples
  entry: rulec check
  language: python
  files: (?i)\.rule$
