import Recheck.Decode.Items

/-! Reads a whole certificate from its JSON. -/

namespace Recheck

open Rulec Json

/-- The files that a contract was read from. -/
structure Origin where
  shape : String
  file : String
  /-- By path: its own file, then those that it imports. -/
  digests : List (String × String)
  unread : List String

/-- The certificate that the theorems are about, and what its JSON says besides. -/
structure Document where
  name : String
  digest : String
  signature : Signature
  entries : List Entry
  /-- In declared order, lists included. -/
  outputNames : List String
  origins : List Origin
  /-- The table that its machine is over. -/
  machineTable : Option String
  certificate : Certificate

def Document.tables (doc : Document) : List Table := doc.entries.flatMap (·.tables)

/-- The name of each `apply`. -/
def Document.applied (doc : Document) : List String :=
  ((doc.entries.map (·.appliedBy) ++ doc.tables.map (·.appliedBy)).filter (· ≠ "")).eraseDups

def readState (json : Json) : Check Value := .text <$> json.asText

def readEdges (json : Json) : Check Edges := return ⟨← json.read "next" (asList readState), ← json.read "tree" readTree⟩

def readCut : Json → Check Cut
  | .list [form, side, .int bound] =>
    return { form := ← readForm form, bound, above := ← side.asOneOf [("<=", false), (">", true)] }
  | _ => malformed "a cut"

def readStrategy (signature : Signature) (json : Json) : Check Strategy := do
  let formulas ← json.read "formulas" (asObject (asPair (asObject asRat) asRat))
  return {
    next := ← json.read "next" readState, call := ← json.read "call" signature.readCall
    formulas := formulas.map fun (x, terms, constant) => (x, ⟨terms.filter (·.2 ≠ 0), constant⟩)
    proofs := ← json.read "proofs" (asObject readTree) }

def readClass (signature : Signature) (json : Json) : Check HeldClass := do
  let states ← json.read "states" <| asObject fun state =>
    return ⟨← readEdges state, ← state.read "once" (asList readEdges)⟩
  let finish ← json.read "finish" (asObject signature.readCall)
  let strategies := (← json.read? "strategies" (asObject (readStrategy signature))).getD []
  return {
    held := ← json.read "held" (asObject readSet), cuts := (← json.read? "cuts" (asList readCut)).getD []
    strategies := strategies.map fun (s, strategy) => (.text s, strategy)
    states := states.map fun (s, ev) => (.text s, ev), finish := finish.map fun (s, call) => (.text s, call) }

def readMachine (signature : Signature) (outputs : List Output) (json : Json) : Check MachineEvidence := do
  let input (json : Json) : Check Decl := do
    let x ← json.asText
    need (signature.inputs.find? (·.name = x)) "machine" s!"{x} is no input"
  let output (json : Json) : Check Output := do
    let x ← json.asText
    need (outputs.find? (·.name = x)) "machine" s!"{x} is no output"
  let (carried, next) ← json.read "carry" (asPair input output)
  let once ← json.read "once" (asList (asPair output readCell))
  return {
    machine := {
      input := carried, output := next, initial := ← json.read "initial" readState
      held := ← json.read "held" (asList input), final := ← json.read "final" (asList readState)
      never := ← json.read "never" (asList (asPair (asList readState) (asList readState)))
      once := once.map fun (o, cell) => (o, cell.getD (.noneOf [])) }
    classes := ← json.read "classes" (asList (readClass signature))
    undecided := ← json.read "undecided" (asList asText) }

def readAlternative (json : Json) : Check Alternative := do
  let facts ← json.read "facts" (asList (asPair readForm asInt))
  return {
    box := ← json.read "box" (asObject readSet)
    facts := facts.map fun (form, k) => { form with constant := -k } }

def readReading (inputs : List Decl) (json : Json) : Check Reading := do
  let name ← json.read "name" asText
  let (numbers, offset) ← json.read "numbers" fun
    | .null => pure (⟨[]⟩, 0)
    | .list [.int low, .int high, .int offset] => pure (IntSet.range low high, offset)
    | _ => malformed "two ends and an offset"
  return {
    input := ← need (inputs.find? (·.name = name)) "contract" s!"{name} is no input", numbers, offset
    var := ← json.read "variable" asText, absent := ← json.read "absent" readSet, texts := ← json.read "texts" readSet
    values := ← json.read "values" (asList (asPair asInt readValue)), tree := ← json.read "tree" (orNull readTree) }

def readContract (inputs : List Decl) (json : Json) : Check (Contract × Origin) := do
  let shape ← json.read "shape" asText
  let file ← json.read "file" asText
  let domains ← json.read "variables" (asObject readSet)
  let choices ← json.read "choices" (asObject (asList readAlternative))
  let always ← json.read "always" readAlternative
  ensure (choices.all fun (x, _) => (domains.lookup x).isSome) "contract" "a choice belongs to no variable"
  let model ← Model.declare { givens := always.facts }
    (domains.map fun (name, domain) => { name, domain, choice := (choices.lookup name).map (·.toArray) })
  let contract : Contract := {
    shape, model, always := always.box, readings := ← json.read "inputs" (asList (readReading inputs))
    constraints := ← json.read "constraints" (asList (asPair asNat (orNull readTree))) }
  let digests := (file, ← json.read "sha256" asText) :: (← json.read "imports" (asObject asText))
  return (contract, { shape, file, digests, unread := ← json.read "unread" (asList asText) })

def itemsIn (entries : List Entry) (phase : Phase) : List (Item × Evidence) :=
  entries.filterMap fun entry => match entry.body with
    | .item item evidence => if entry.phase = some phase then some (item, evidence) else none
    | _ => none

def walkOf (entries : List Entry) : Check Walk :=
  let tallies := entries.filterMap fun entry => match entry.body with | .tally t => some t | _ => none
  match entries.filterMap fun entry => match entry.body with | .fold f _ => some f | _ => none, tallies with
  | [], _ => .ok (.tallies tallies)
  | [f], [] => .ok (.fold f)
  | _, _ => fail "phase" "a fold is not the only step of the walk"

def readDocument (json : Json) : Check Document := do
  ensure (json.find? "format" == some (.text "rulec-certificate")) "unreadable" "this is not a rulec certificate"
  ensure (json.find? "version" == some (.int 1)) "unreadable" "only version 1 of the format is known"
  let enums ← json.read "enums" (asObject (asList asText))
  every enums fun (name, values) =>
    ensure (name ≠ "" ∧ values ≠ [] ∧ "" ∉ values ∧ distinct values) "names"
      s!"the enum {name} has no values, or a bad one"
  let inputs ← json.read "inputs" (asList (readDecl enums))
  let elements ← json.read "elements" <| orNull fun list =>
    return (← list.read "name" readName, ← list.read "fields" (asList (readDecl enums)))
  let signature : Signature := { inputs, elements }
  let entries ← json.read "steps" (asList (readEntry enums signature))
  let declared ← json.read "outputs" (asList (readOutput enums))
  let outputs := declared.filterMap Sum.getLeft?
  let contracts ← json.read "contracts" (asList (readContract inputs))
  return {
    name := ← json.read "rule" (·.read "name" asText), digest := ← json.read "rule" (·.read "sha256" asText)
    signature, entries, outputNames := declared.map (Sum.elim (·.name) (·.name)), origins := contracts.map (·.2)
    machineTable := ← json.read "machine" (orNull (·.read "table" asText))
    certificate := {
      inputs, outputs, lists := declared.filterMap Sum.getRight?, fields := (elements.map (·.2)).getD []
      items := itemsIn entries, walk := ← walkOf entries
      foldEvidence := entries.findSome? fun entry => match entry.body with | .fold _ evidence => evidence | _ => none
      constraints := ← json.read "constraints" (asList readConstraint)
      machine := ← json.read "machine" (orNull (readMachine signature outputs)), contracts := contracts.map (·.1) } }

end Recheck
