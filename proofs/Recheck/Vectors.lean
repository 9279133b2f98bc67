import Recheck.Decode
import Rulec.Check

/-! Runs the Lean meaning on the calls of `rulec vectors`, and compares its outcomes with theirs. -/

namespace Recheck

open Rulec Json

/-- What a caller sees: a refusal, or the outputs, the list outputs, and the table, number and label of each
written row that fired. -/
abbrev Seen := Except String (List Value × List (List Value) × List (String × Nat × String))

/-- Whether a call is refused as soon as the last of these elements is met. -/
def refusesAtOnce (inner : Scope) (env : Env) (seen : List Env) : Reduction → Option Refusal
  | .tally t => if t.counted.isNone ∧ !t.signed inner ∧ t.high < t.value seen then some .input else none
  | r => r.refusal env seen

/-- A pass may have several reasons to refuse a call. Generated code gives the first that it meets, element by
element, and `Rule.run` the first in the order of the steps. They differ only if a fold has one. -/
def firstRefusal (context : Thunk (Option Context)) (walk : Walk) : Option Refusal := do
  let reductions := walk.pass.reductions
  guard (reductions.any (·.refusal walk.env walk.elements = some .contradiction))
  let inner := ((← context.get).lists walk.pass.over).slots.scope
  (List.range walk.elements.length).findSome? fun last =>
    reductions.findSome? (refusesAtOnce inner walk.env (walk.elements.take (last + 1)))

/-- What the vectors are run with. -/
structure Subject where
  doc : Document
  runner : Runner
  context : Thunk (Option Context)

def Document.subject (doc : Document) : Subject :=
  let c := doc.certificate
  ⟨doc, c.runner, .mk fun _ => (@Certificate.checkRule c.strings c).toOption⟩

def observe (subject : Subject) (call : Call) : Seen := do
  let runner := subject.runner
  let outcome := runner.indexed.run call
  let disagree (visit : Visit) := (runner.clashes visit).any fun (a, b) =>
    visit.item.values visit.env [a] ≠ visit.item.values visit.env [b]
  if outcome.visits.any disagree then throw "contradiction"
  let values ← outcome.final.mapError fun refusal =>
    match (outcome.walks.getLast?.bind (firstRefusal subject.context)).getD refusal with
    | .input => "input" | .contradiction => "contradiction" | .noArm => "no arm"
  let fired := (outcome.visits.filterMap (·.rows.head?)).filter (·.number < internalRows)
  let rule := runner.indexed.rule
  return (rule.outputs.map (·.value values.env),
    rule.listOutputs.map (·.value values.env)
      ++ rule.eachOutputs.map (fun (over, o) => (values.lists over).map o.value),
    fired.map fun row => (writtenTable row, row.number, row.label))

def readMembers (d : Decl) : Json → Check (List Value) := asList fun json =>
  need (readWire d json) "vectors" s!"a member of {d.name} is not of its type"

def readExpected (c : Certificate) (json : Json) : Check Seen := do
  if let some refusal ← json.read? "refused" asText then return .error refusal
  let sent (o : Output) : Decl := { name := o.name, type := { o.type with step := o.wireStep } }
  let item (o : ListOutput) : Decl := { name := o.name, type := { o.type with step := o.type.wireStep o.grid } }
  let members := c.listOutputs.map item ++ c.eachOutputs.map (sent ·.2)
  let trace ← json.read "trace" <| asList fun row =>
    return (← row.read "table" asText, ← row.read "row" asNat, (← row.read? "label" asText).getD "")
  json.read "observed" fun observed => do
    let lists ← members.mapM fun d => observed.read d.name (readMembers d)
    return .ok ((← readRecord (c.outputs.map sent) observed).map (·.2), lists, trace)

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
def compareVector (subject : Subject) (json : Json) : Check Bool := do
  let expected ← readExpected subject.doc.certificate json
  let seen : Seen := match subject.doc.signature.readCall (← json.read "in" pure) with
    | .ok call => observe subject call
    | .error _ => .error "input"
  let same : Bool := match seen, expected with
    | .ok a, .ok b => a == b
    | .error a, .error b => a == b
    | _, _ => false
  ensure same "vectors" s!"Lean gives {showSeen seen}, and the vector {showSeen expected}"
  return seen.isOk

/-- For each call among the lines of a file, whether it is answered. -/
def compareVectors (subject : Subject) (file : String) (lines : List String) : Check (List Bool) :=
  lines.zipIdx.filterMapM fun (line, i) => within s!"{file}:{i + 1}" do
    if line.toList.all Char.isWhitespace then return none
    let json ← (Json.parse line.toUTF8 (decimals := true)).mapError ({ check := "unreadable", why := · })
    -- A file of traces starts with the machine's states.
    if i = 0 ∧ (json.find? "initial").isSome then return none
    some <$> compareVector subject json

end Recheck
