import Rulec.Check.Strategy

/-! Checks a machine's claims, one class of held values at a time. -/

namespace Rulec

/-- Every assignment is on the stated side of all the cuts of one of these lists. -/
def cutsCover : Nat → List (List Cut) → Bool
  | fuel + 1, (first :: rest) :: others => [false, true].all fun above =>
    cutsCover fuel (((first :: rest) :: others).filterMap fun cuts =>
      if cuts.head? = some { first with above } then some cuts.tail else none)
  | _, lists => [] ∈ lists

variable [Strings]

/-- Every choice of codes for the held inputs is in one of the classes. -/
def classesCover : List Decl → List HeldClass → Bool
  | [], classes => cutsCover classes.length (classes.map (·.cuts))
  | d :: rest, classes =>
    let sets := (classes.map (·.codes d)).eraseDups
    d.slot.domain.subset (.unionOf sets) && sets.all fun s => classesCover rest (classes.filter (·.codes d = s))

/-- Holds of every call whose output `cell` accepts. -/
def Output.acceptedBox (o : Output) (slots : Slots) (cell : Cell) : Check Box :=
  let operand := slots.get o.source
  match o.rounding with
  | none => do
    ensure (operand.reads cell) "types" "a once cell does not suit its output"
    return [(o.source, operand.accepted cell)]
  | some (_, grid) =>
    if o.type.optional then
      .ok [(o.source, .unionOf [if cell.accepts .absent then .point (operand.code .absent) else ⟨[]⟩,
        if cell = .oneOf [.absent] then ⟨[]⟩ else operand.present])]
    else do
      ensure ((o.slot slots grid).reads cell) "types" "a once cell does not suit its output"
      return [(o.roundedName, (o.slot slots grid).accepted cell)]

/-- Every call that starts in `box` and meets `facts` answers one of the states listed. -/
def Edges.check (e : Edges) (m : Machine) (slots : Slots) (model : Model) (box : Box) (facts : List Fact) :
    Check Unit := do
  let outside := [(m.output.source, Cell.noneOf e.next)]
  ensure (slots.reads outside) "machine" "the carried output is not an enum"
  model.refutes { box := box ++ slots.box outside, facts } e.tree

namespace HeldClass

def start (k : HeldClass) (m : Machine) (state : Value) : Box :=
  (m.input.name, .point (m.input.slot.code state)) :: k.box m

def next (k : HeldClass) (state : Value) : List Value := ((k.states.lookup state).map (·.next)).getD []

def nextOnce (k : HeldClass) (line : Nat) (state : Value) : List Value :=
  (((k.states.lookup state).bind (·.once[line]?)).map (·.next)).getD []

def search (k : HeldClass) : Nat → List Value → List Value → List Value
  | 0, found, _ | _, found, [] => found
  | fuel + 1, found, frontier =>
    let fresh := ((frontier.flatMap k.next).filter (· ∉ found)).eraseDups
    k.search fuel (found ++ fresh) fresh

/-- The states that can follow `seeds`, with those themselves. -/
def closure (k : HeldClass) (seeds : List Value) : Check (List Value) := do
  let found := k.search (k.states.length + 1) seeds.eraseDups seeds.eraseDups
  ensure (seeds.all (· ∈ found) ∧ found.all fun s => (k.states.lookup s).isSome && (k.next s).all (· ∈ found))
    "closed" "a state that can be reached is not in the set"
  return found

def checkOnce (k : HeldClass) (m : Machine) (slots : Slots) (model : Model) (reached : List Value)
    (line : Nat) (o : Output) (cell : Cell) : Check Unit := do
  let accepted ← o.acceptedBox slots cell
  every k.states fun (state, ev) => do
    let edges ← need ev.once[line]? "machine" "a state lacks the evidence for a once line"
    edges.check m slots model (k.start m state ++ accepted) k.facts
  let later ← k.closure (reached.flatMap (k.nextOnce line))
  ensure (later.all (k.nextOnce line · = [])) "once" s!"two calls of a run may answer such a {o.name}"

def checkStrategy (k : HeldClass) (rule : Rule) (conditions : List Condition) (m : Machine) (slots : Slots)
    (model : Model) (state : Value) (w : Strategy) : Check Unit := do
  w.checkAnswered k rule conditions m state
  Edges.check ⟨[w.next], ← w.proof "next"⟩ m slots model
    (k.start m state ++ (w.choice rule m).box) (k.facts ++ (w.choice rule m).facts)

def check (k : HeldClass) (ev : MachineEvidence) (r : Runner) (conditions : List Condition) (slots : Slots)
    (model : Model) : Check Unit := do
  let m := ev.machine
  let reached ← k.closure [m.initial]
  every k.states fun (state, edges) => edges.check m slots model (k.start m state) k.facts
  ensure ("final" ∈ ev.undecided ∨ reached.all fun s => s ∉ m.final || (k.next s).all (· = s))
    "final" "a final state may be left"
  every m.never.zipIdx fun ((banned, after), i) => do
    let later ← k.closure (reached.filter (· ∈ after))
    ensure (s!"never:{i}" ∈ ev.undecided ∨ later.all (· ∉ banned)) "never" s!"never line {i + 1} may be broken"
  every m.once.zipIdx fun ((o, cell), i) =>
    if s!"once:{i}" ∈ ev.undecided then .ok () else k.checkOnce m slots model reached i o cell
  -- A class without a first call has no run.
  if "finish" ∈ ev.undecided ∨ m.final = [] ∨ k.next m.initial = [] then .ok () else do
    every k.strategies fun (state, w) => k.checkStrategy r.indexed.rule conditions m slots model state w
    k.checkCalls r m
    every reached (m.finishes (k.moves r m) (k.finish.length + k.strategies.length + 1))

end HeldClass

def MachineEvidence.check (ev : MachineEvidence) (r : Runner) (conditions : List Condition) (slots : Slots)
    (model : Model) : Check Unit := do
  let m := ev.machine
  let rule := r.indexed.rule
  ensure (m.input ∈ rule.inputs ∧ m.held.all (fun d => d ∈ rule.inputs && d.name ≠ m.input.name)
    ∧ rule.inputs.all (fun d => m.held.all fun h => h.name ≠ d.name || h = d)
    ∧ m.output.rounding = none ∧ m.once.all (·.1 ∈ rule.outputs)) "machine" "it names no such input or output"
  ensure (ev.classes.all (·.cuts.all (·.form.over m.held))) "classes" "a cut is not of the held inputs"
  ensure (classesCover m.held ev.classes) "classes" "some held values are in no class"
  every ev.classes (·.check ev r conditions slots model)

end Rulec
