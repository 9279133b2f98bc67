import Recheck.Decode
import Rulec.Check

/-! Checks that the JSON describes a rule of the language. The format demands this, though no theorem needs it. -/

namespace Recheck

open Rulec

def Entry.binds (entry : Entry) : List (String × Ty) :=
  match entry.body with
  | .item (.define d) _ => [(d.name, d.type)]
  | .item (.set s) _ => s.outputs
  | .spread { name, type, .. } | .reduction (.tally { name, type, .. }) _
  | .reduction (.extreme { name, type, .. }) _ | .reduction (.fold { name, type, .. }) _ => [(name, type)]

def Document.types (doc : Document) : List (String × Ty) :=
  (doc.certificate.inputs ++ doc.certificate.fields).map (fun d => (d.name, d.type)) ++ doc.entries.flatMap (·.binds)

def checkNames (doc : Document) : Check Unit := do
  let c := doc.certificate
  ensure (distinct (doc.types.map (·.1))) "names" "a name is bound twice"
  ensure (distinct (doc.tables.map (·.name))) "names" "two tables have one name"
  ensure (distinct (c.lists.map (·.1) ++ c.inputs.map (·.name) ++ doc.outputNames))
    "names" "two inputs or outputs have one name"
  let first ← need doc.outputNames.head? "names" "there is no output"
  let hasResult := doc.entries.any (·.kind = "result")
  let sourced := c.outputs ++ c.eachOutputs.map (·.2)
  every sourced fun o => ensure (o.source = if hasResult ∧ o.name = first then "result" else o.name)
    "names" s!"{o.name} has the wrong source"
  every doc.entries fun entry => every entry.binds fun (x, type) => do
    ensure ((entry.kind = "result") = (x = "result")) "names" "only a result is named result"
    ensure (entry.kind = "result" → sourced.any fun o => o.name = first && o.type = { type with step := o.type.step })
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
  every (doc.entries.filter (·.kind ∈ ["constraint", "guard"])) fun entry => every entry.binds fun (x, type) =>
    ensure (type = { kind := .bool }) "types" s!"the {entry.kind} {x} is not a bool"
  let opens (entry : Entry) := entry.phase = .before && entry.body matches .item (.define _) _
  ensure ((doc.entries.dropWhile opens).all (·.kind ≠ "constraint"))
    "phase" "a constraint comes after a table or a pass"

/-- The list of each name that is a value of elements. -/
def owners (rule : Rule) : List (String × String) :=
  rule.lists.flatMap (fun (over, fields) => fields.map (·.name, over))
    ++ rule.passes.flatMap fun p => (p.steps.flatMap Step.names).map (·, p.over)

def checkPhases (doc : Document) : Check Unit := do
  let rule := doc.certificate.rule
  let (owners, passes) := (owners rule, rule.passes)
  let once (names : List String) := names.all (owners.lookup · = none)
  let (early, late) := doc.entries.span (·.pass.isNone)
  -- An older certificate may have its result `after` in a rule with no pass.
  ensure (early.all (fun entry => entry.phase = .before || entry.kind = "result") ∧ late.all (·.phase ≠ .before))
    "phase"
    "the steps are not sorted by phase"
  ensure (once (rule.outputs.map (·.source) ++ rule.listOutputs.flatMap (·.items))) "phase"
    "an output has a value for each element"
  every rule.eachOutputs fun (over, o) =>
    ensure (owners.lookup o.source = some over) "phase" s!"{o.name} has no value for each of {over}"
  every doc.entries fun entry => do
    let pass := entry.pass.bind (passes[·]?)
    let own (x : String) := owners.lookup x = pass.map (·.over)
    let visible (names : List String) := names.all fun x =>
      (own x || once [x]) && pass.all (·.reductions.all (·.name ≠ x))
    let placed : Bool := match entry.body with
      | .item item _ => visible (entry.tables.flatMap (·.columns) ++ item.flows.flatMap (·.2))
      | .spread s => own s.weight && once [s.total, s.whole] && visible [s.total, s.whole]
      | .reduction (.tally t) _ => own t.column
      | .reduction (.extreme x) _ => own x.column && once x.empty.reads && visible x.reads
      | .reduction (.fold f) _ =>
        let ends := f.empty.reads ++ f.exhausted.reads.filter (· ≠ "held")
        own f.column && once ends && visible (ends ++ (f.arms.flatMap (·.2.expressions)).flatMap (·.reads))
    ensure placed "phase" s!"{entry.title} is in the wrong phase"
    let .item _ ev := entry.body | return
    ensure (pass.isNone ∨ ev.lemmas.isEmpty) "lemma" s!"{entry.title} has a lemma, and does not run once"

def checkTrend (doc : Document) (trend : Trend) : Check Unit :=
  ensure (doc.certificate.outputs.any (·.name = trend.output) ∧ doc.certificate.inputs.any (·.name = trend.input)
    ∧ trend.condition.all fun x => (doc.types.lookup x).any (·.kind = .bool))
    "names" s!"the trend of {trend.output} names no such output, input or condition"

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
  every doc.trends (checkTrend doc)
  every doc.entries (checkTables ·.tables)
  every doc.certificate.machine.toList (checkMachine doc)
  ensure (distinct (doc.origins.map (·.shape))) "contract" "a shape has two entries"
  every doc.certificate.contracts checkContract

end Recheck
