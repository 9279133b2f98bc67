/-! The monad that checks run in. -/

namespace Rulec

structure Failure where
  /-- The name of the check that failed. -/
  check : String
  why : String
  location : String := ""

abbrev Check := Except Failure

@[macro_inline] def fail {α} (check why : String) : Check α := .error { check, why }

@[macro_inline] def ensure (condition : Prop) [Decidable condition] (check why : String) : Check Unit :=
  if condition then .ok () else .error { check, why }

@[macro_inline] def need {α} (found : Option α) (check why : String) : Check α :=
  match found with
  | some a => .ok a
  | none => .error { check, why }

/-- Says where a failure happened, unless that is already known. -/
@[macro_inline] def within {α} (location : String) (action : Check α) : Check α :=
  match action with
  | .ok a => .ok a
  | .error failure => .error (if failure.location.isEmpty then { failure with location } else failure)

def every {α} (items : List α) (check : α → Check Unit) : Check Unit :=
  match items with
  | [] => .ok ()
  | item :: rest => do check item; every rest check

end Rulec
