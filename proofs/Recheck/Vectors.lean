import Recheck.Decode
import Rulec.Check

/-! Runs the Lean meaning on the calls of `rulec vectors`, and compares its outcomes with theirs. -/

namespace Recheck

open Rulec Json

/-- What a caller sees: a refusal, or the outputs, the list outputs, and the table, number and label of each
written row that fired. -/
abbrev Seen := Except String (List Value × List (List Value) × List (String × Nat × String))

def observe (runner : Runner) (call : Call) : Seen := do
  let outcome := runner.indexed.run call
  let disagree (visit : Visit) := (runner.clashes visit).any fun (a, b) =>
    visit.item.values visit.env [a] ≠ visit.item.values visit.env [b]
  if outcome.visits.any disagree then throw "contradiction"
  let env ← outcome.result.mapError fun | .input => "input" | .contradiction => "contradiction" | .noArm => "no arm"
  let fired := (outcome.visits.filterMap (·.rows.head?)).filter (·.number < internalRows)
  let rule := runner.indexed.rule
  return (rule.outputs.map (·.value env), rule.lists.map (·.value env),
    fired.map fun row => (writtenTable row, row.number, row.label))

def readMembers (o : ListOutput) : Json → Check (List Value) := asList fun json =>
  need (readWire { name := o.name, type := { o.type with step := o.type.wireStep o.grid } } json)
    "vectors" s!"a member of {o.name} is not of its type"

def readExpected (c : Certificate) (json : Json) : Check Seen := do
  if let some refusal ← json.read? "refused" asText then return .error refusal
  let decls : List Decl := c.outputs.map fun o => { name := o.name, type := { o.type with step := o.wireStep } }
  let trace ← json.read "trace" <| asList fun row =>
    return (← row.read "table" asText, ← row.read "row" asNat, (← row.read? "label" asText).getD "")
  json.read "observed" fun observed => do
    let lists ← c.lists.mapM fun o => observed.read o.name (readMembers o)
    return .ok ((← readRecord decls observed).map (·.2), lists, trace)

def showValue : Value → String
  | .num q => toString q
  | .bool b => toString b
  | .text s => s
  | .absent => "none"

def showSeen : Seen → String
  | .error refusal => s!"the refusal {refusal}"
  | .ok (values, lists, trace) =>
    let outputs := values.map showValue ++ lists.map fun list => toString (list.map showValue)
    s!"{outputs} by {trace.map fun (table, number, label) => s!"{table} {number} {label}".trimAscii}"

/-- Returns whether the call is answered. -/
def compareVector (doc : Document) (runner : Runner) (json : Json) : Check Bool := do
  let expected ← readExpected doc.certificate json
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
