import Recheck.Decode.Stages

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

/-- A claim that an output never falls, or never rises, as an input rises. It has no evidence. -/
structure Trend where
  (output input never : String)
  condition : Option String
  proved : Bool

/-- The certificate that the theorems are about, and what its JSON says besides. -/
structure Document where
  name : String
  digest : String
  /-- By path, the digest of each file that the rule applies or imports from. An older certificate has none. -/
  files : List (String × String)
  signature : Signature
  entries : List Entry
  /-- In declared order, lists included. -/
  outputNames : List String
  origins : List Origin
  trends : List Trend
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

def readTrend (json : Json) : Check Trend :=
  return {
    output := ← json.read "output" asText, input := ← json.read "input" asText
    never := ← json.read "never" (asOneOf [("falls", "falls"), ("rises", "rises")])
    condition := ← json.read "when" (orNull asText), proved := ← json.read "proved" asBool }

def readLists (enums : Enums) (json : Json) : Check (List (String × List Decl)) :=
  let list (json : Json) := return (← json.read "name" readName, ← json.read "fields" (asList (readDecl enums)))
  match json with
  | .null => .ok []
  | .list _ => json.asList list
  | _ => return [← list json]

def readDocument (json : Json) : Check Document := do
  ensure (json.find? "format" == some (.text "rulec-certificate")) "unreadable" "this is not a rulec certificate"
  ensure (json.find? "version" == some (.int 1)) "unreadable" "only version 1 of the format is known"
  let enums ← json.read "enums" (asObject (asList asText))
  every enums fun (name, values) =>
    ensure (name ≠ "" ∧ values ≠ [] ∧ "" ∉ values ∧ distinct values) "names"
      s!"the enum {name} has no values, or a bad one"
  let inputs ← json.read "inputs" (asList (readDecl enums))
  let lists ← json.read "elements" (readLists enums)
  let signature : Signature := { inputs, lists }
  let types := (inputs ++ lists.flatMap (·.2)).map (fun d => (d.name, d.type))
    ++ (← json.read "steps" (asList (readBound enums))).flatten
  let entries ← json.read "steps" (asList (readEntry enums (fun x => (types.lookup x).map ({ type := · })) signature))
  let declared ← json.read "outputs" (asList (readOutput enums))
  let outputs := declared.filterMap fun | .single o => some o | _ => none
  let contracts ← json.read "contracts" (asList (readContract inputs))
  let (ofItems, ofFolds) := (itemEvidence entries, foldEvidence entries)
  return {
    name := ← json.read "rule" (·.read "name" asText), digest := ← json.read "rule" (·.read "sha256" asText)
    files := (← json.read? "files" (asObject asText)).getD []
    signature, entries, outputNames := declared.map (·.name), origins := contracts.map (·.2)
    trends := (← json.read? "trends" (asList readTrend)).getD []
    machineTable := ← json.read "machine" (orNull (·.read "table" asText))
    certificate := {
      inputs, lists, outputs
      listOutputs := declared.filterMap fun | .listed o => some o | _ => none
      eachOutputs := declared.filterMap fun | .each owner o => some (owner, o) | _ => none
      stages := ← stagesOf (lists.map (·.1)) (← json.read? "passes" (asList asText)) entries
      evidence := fun item => ofItems.getD (itemKey item) {}, foldEvidence := fun f => ofFolds.lookup f.name
      constraints := ← json.read "constraints" (asList readConstraint)
      machine := ← json.read "machine" (orNull (readMachine signature outputs)), contracts := contracts.map (·.1) } }

end Recheck
