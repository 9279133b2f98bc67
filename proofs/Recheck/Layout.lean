import Recheck.Decode
import Rulec.Check

/-! Checks that the JSON describes a rule of the language. The format demands this, though no theorem needs it. -/

namespace Recheck

open Rulec

def Entry.binds (entry : Entry) : List (String × Ty) :=
  match entry.body with
  | .item (.define d) _ => [(d.name, d.type)]
  | .item (.set s) _ => s.outputs
  | .tally t => [(t.name, t.type)]
  | .fold f _ => [(f.name, f.type)]

def Document.types (doc : Document) : List (String × Ty) :=
  (doc.certificate.inputs ++ doc.certificate.fields).map (fun d => (d.name, d.type)) ++ doc.entries.flatMap (·.binds)

def checkNames (doc : Document) : Check Unit := do
  let c := doc.certificate
  ensure (distinct (doc.types.map (·.1))) "names" "a name is bound twice"
  ensure (distinct (doc.tables.map (·.name))) "names" "two tables have one name"
  ensure (distinct ((doc.signature.elements.map (·.1)).toList ++ c.inputs.map (·.name) ++ doc.outputNames))
    "names" "two inputs or outputs have one name"
  let first ← need doc.outputNames.head? "names" "there is no output"
  let hasResult := doc.entries.any (·.kind = "result")
  every c.outputs fun o => ensure (o.source = if hasResult ∧ o.name = first then "result" else o.name)
    "names" s!"{o.name} has the wrong source"
  every doc.entries fun entry => every entry.binds fun (x, type) => do
    ensure ((entry.kind = "result") = (x = "result")) "names" "only a result is named result"
    ensure (entry.kind = "fold" → x = first) "names" "a fold does not bind the first output"
    ensure (entry.kind ∈ ["fold", "result"] →
        c.outputs.any fun o => o.name = first && o.type = { type with step := o.type.step })
      "types" s!"{x} has not the type of the first output"

/-- A definition may exchange `number` and `rate`, and the binding of an applied rule's input may not. -/
def checkBindings (doc : Document) : Check Unit :=
  every (doc.entries.filter (·.kind = "binding")) fun entry => do
    let .item (.define d) _ := entry.body | return
    let given := match d.expr with
      | .name x => doc.types.lookup x
      | .literal _ type _ | .convert _ _ type => some type
      | _ => none
    ensure (given.all (·.fills d.type)) "types" s!"{d.name} is bound to a value of another type"

def checkConstraints (doc : Document) : Check Unit := do
  every (doc.entries.filter (·.kind = "constraint")) fun entry => every entry.binds fun (x, type) =>
    ensure (type = { kind := .bool }) "types" s!"the constraint {x} is not a bool"
  ensure ((doc.entries.dropWhile (·.body matches .item (.define _) _)).all (·.kind ≠ "constraint"))
    "phase" "a constraint comes after a step that is no definition"

def checkPhases (doc : Document) : Check Unit := do
  let rank (entry : Entry) := [some Phase.before, some .each, none, some .after].idxOf entry.phase
  let boundIn (phases : List (Option Phase)) := (doc.entries.filter (·.phase ∈ phases)).flatMap (·.binds.map (·.1))
  let perElement := doc.certificate.fields.map (·.name) ++ boundIn [some .each]
  let walked := boundIn [none, some .after]
  ensure ((doc.entries.zip doc.entries.tail).all fun (a, b) => rank a ≤ rank b) "phase"
    "the steps are not sorted by phase"
  ensure ((doc.certificate.outputs.map (·.source) ++ doc.certificate.lists.flatMap (·.items)).all (· ∉ perElement))
    "phase" "an output has a value for each element"
  every doc.entries fun entry => match entry.body with
    | .item item _ =>
      let reads := entry.tables.flatMap (·.columns) ++ item.flows.flatMap (·.2)
      let (each, after) := (reads.any (· ∈ perElement), reads.any (· ∈ walked))
      let late := after || (entry.kind = "result" && entry.phase = some .after)
      ensure (!(each && late) ∧ entry.phase = some (if each then .each else if late then .after else .before))
        "phase" s!"{item.title} is in the wrong phase"
    | .tally { name, column, .. } | .fold { name, column, .. } _ =>
      ensure (entry.phase = none ∧ column ∈ perElement) "phase" s!"{name} is not a walk over the elements"

def checkTables (tables : List Table) : Check Unit :=
  every tables.zipIdx fun (table, position) => within table.name do
    let numbers := table.rows.map (·.number)
    ensure (tables.any (!·.rows.isEmpty)) "rows" "its set has no rows"
    ensure (((0 :: numbers).zip numbers).all fun (a, b) => a < b) "rows"
      "its rows' numbers do not ascend"
    ensure (table.outputs ≠ [] ∧ (tables.length = 1 ∨ table.outputs.length = 1)) "precedence"
      "it has the wrong number of outputs"
    every table.overrides fun (overridden, number) =>
      ensure ((tables.take position).any fun t => t.name = overridden && number.all fun n => t.rows.any (·.number = n))
        "precedence" s!"it overrides {overridden}, which is not above it in its set"

def checkMachine (doc : Document) (ev : MachineEvidence) : Check Unit := within "the machine" do
  let m := ev.machine
  let states := m.initial :: m.final ++ m.never.flatMap fun (a, b) => a ++ b
  let claims := ["final", "finish"] ++ (List.range m.never.length).map (s!"never:{·}")
    ++ (List.range m.once.length).map (s!"once:{·}")
  ensure (m.input.type.kind matches .enum .. ∧ m.input.type = m.output.type ∧ !m.input.type.optional
    ∧ states.all m.input.type.admits) "machine" "its states are not of one enum"
  ensure (distinct (m.held.map (·.name)) ∧ doc.tables.any (some ·.name = doc.machineTable)
    ∧ !doc.entries.any (·.kind = "fold")
    ∧ ev.undecided.all (· ∈ claims)) "machine" "it names something twice, or something that is not there"
  let sets := m.held.map fun d => (ev.classes.map (·.codes d)).eraseDups
  -- Of the classes that cuts make of one combination, just one is below all of its cuts.
  ensure (ev.classes.countP (·.cuts.all (!·.above)) = (sets.map (·.length)).foldl (· * ·) 1
    ∧ sets.all (·.Pairwise (!·.meets ·)))
    "classes" "the classes do not have each combination once"

def checkContract (c : Contract) : Check Unit := within c.shape do
  ensure (distinct (c.readings.map (·.input.name)) ∧ c.readings.all (·.input.shape = some c.shape)
    ∧ (c.constraints.map (·.1)).Nodup)
    "contract" "an entry is repeated, or is of another shape"
  every c.readings fun r =>
    ensure ((r.absent :: r.numbers :: r.texts :: r.values.map (.point ·.1)).Pairwise (!·.meets ·))
      "contract" s!"a code of {r.input.name} has two readings"

def Document.checkLayout (doc : Document) : Check Unit := do
  checkNames doc
  checkBindings doc
  checkPhases doc
  checkConstraints doc
  every doc.entries (checkTables ·.tables)
  every doc.certificate.machine.toList (checkMachine doc)
  ensure (distinct (doc.origins.map (·.shape))) "contract" "a shape has two entries"
  every doc.certificate.contracts checkContract

end Recheck
