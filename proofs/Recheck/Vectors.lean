import Recheck.Decode
import Rulec.Check

/-! Runs the Lean meaning on the calls of `rulec vectors`, and compares its outcomes with theirs. -/

namespace Recheck

open Rulec Json

/-- What a caller sees: a refusal, or the outputs and the table, number and label of each row that fired. -/
abbrev Seen := Except String (List Value × List (String × Nat × String))

def observe (runner : Runner) (call : Call) : Seen := do
  let outcome := runner.indexed.run call
  let disagree (visit : Visit) := (runner.clashes visit).any fun (a, b) =>
    visit.item.values visit.env [a] ≠ visit.item.values visit.env [b]
  if outcome.visits.any disagree then throw "contradiction"
  let env ← outcome.result.mapError fun | .input => "input" | .contradiction => "contradiction" | .noArm => "no arm"
  let fired := outcome.visits.filterMap (·.rows.head?)
  return (runner.indexed.rule.outputs.map (·.value env), fired.map fun row => (row.table, row.number, row.label))

def readExpected (outputs : List Output) (json : Json) : Check Seen := do
  if let some refusal ← json.read? "refused" asText then return .error refusal
  let decls : List Decl := outputs.map fun o => { name := o.name, type := { o.type with step := o.wireStep } }
  let trace ← json.read "trace" <| asList fun row =>
    return (← row.read "table" asText, ← row.read "row" asNat, (← row.read? "label" asText).getD "")
  return .ok ((← json.read "observed" (readRecord decls)).map (·.2), trace)

def showValue : Value → String
  | .num q => toString q
  | .bool b => toString b
  | .text s => s
  | .absent => "none"

def showSeen : Seen → String
  | .error refusal => s!"the refusal {refusal}"
  | .ok (values, trace) =>
    s!"{values.map showValue} by {trace.map fun (table, number, label) => s!"{table} {number} {label}".trimAscii}"

/-- Returns whether the call is answered. -/
def compareVector (doc : Document) (runner : Runner) (json : Json) : Check Bool := do
  let expected ← readExpected doc.certificate.outputs json
  let seen : Seen := match doc.signature.readCall (← json.read "in" pure) with
    | .ok call => observe runner call
    | .error _ => .error "input"
  let same : Bool := match seen, expected with
    | .ok a, .ok b => a == b
    | .error a, .error b => a == b
    | _, _ => false
  ensure same "vectors" s!"Lean gives {showSeen seen}, and the vector {showSeen expected}"
  return seen.isOk

/-- For each call among the lines of a file, whether it is answered. -/
def compareVectors (doc : Document) (runner : Runner) (file : String) (lines : List String) : Check (List Bool) :=
  lines.zipIdx.filterMapM fun (line, i) => within s!"{file}:{i + 1}" do
    if line.toList.all Char.isWhitespace then return none
    let json ← (Json.parse line.toUTF8 (decimals := true)).mapError ({ check := "unreadable", why := · })
    -- A file of traces starts with the machine's states.
    if i = 0 ∧ (json.find? "initial").isSome then return none
    some <$> compareVector doc runner json

end Recheck
