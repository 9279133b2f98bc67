import Rulec.Example

/-! The library: the meaning of a rule, the check of a certificate, and the theorems that join them. -/
