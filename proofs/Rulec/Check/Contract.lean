import Rulec.Check.Certificate

/-! Checks that the rule admits every message of a contract's model. -/

namespace Rulec

/-- A date, a time or digits. -/
def Kind.spelled (k : Kind) : Bool := k.ordered && !k.numeric

namespace Reading

/-- The input receives `v` when its variable is `code`. -/
def Reads (r : Reading) (code : Int) (v : Value) : Prop :=
  (code ∈ r.absent ∧ v = .absent) ∨ (code ∈ r.numbers ∧ v = .num ((code - r.offset : Int) * r.input.step))
    ∨ (code, v) ∈ r.values ∨ (code ∈ r.texts ∧ ∃ s, v = .text s)

def admittedNumbers (r : Reading) : IntSet :=
  if r.input.type.kind.ordered then
    r.numbers.inter
      (.range ((r.input.low / r.input.step).ceil + r.offset) ((r.input.high / r.input.step).floor + r.offset))
  else ⟨[]⟩

/-- The codes that have no reading, or one that the input does not admit. -/
def refused (r : Reading) (domain : IntSet) : IntSet :=
  .unionOf (domain.diff (.unionOf (r.absent :: r.numbers :: r.texts :: r.values.map (.point ·.1)))
    :: r.numbers.diff r.admittedNumbers
    :: (if r.input.type.optional then ⟨[]⟩ else r.absent)
    :: (if r.input.type.kind = .string ∨ r.input.type.kind.spelled then ⟨[]⟩ else r.texts)
    :: (r.values.filter fun entry => r.input.type.kind.ordered || !r.input.admits entry.2).map (.point ·.1))

/-- Nothing is proved of a date, a time or digits that arrive as text. -/
def sendsUnreadText (r : Reading) : Bool := r.input.type.kind.spelled && !r.texts.isEmpty

def form (r : Reading) : Form := ⟨[(r.var, r.input.step)], -(r.offset * r.input.step)⟩

def check (r : Reading) (c : Contract) : Check Unit := within r.input.name do
  let v ← c.model.find r.var
  ensure (0 < r.input.step) "interval" "the step is not positive"
  every r.tree.toList (c.model.refutes { box := (r.var, r.refused v.domain) :: c.always })

end Reading

/-- Some message of the contract's model gives these inputs. A code without a reading may give anything. -/
def Contract.Sends (c : Contract) (inputs : Env) : Prop :=
  ∃ σ, c.model.Holds σ ∧ c.always.Holds σ
    ∧ ∀ r ∈ c.readings, (∃ v, r.Reads (σ r.var) v) → r.Reads (σ r.var) (inputs r.input.name)

/-- The inputs of which the certificate does not prove that the contract keeps to them. -/
def Contract.unproved (c : Contract) : List String :=
  (c.readings.filter fun r => r.tree.isNone || r.sendsUnreadText).map (·.input.name)

def Contract.checkConstraint (c : Contract) (k : Constraint) (index : Nat) : Check Unit :=
  every (c.readings.filter (·.input.name = k.left)) fun a =>
      every (c.readings.filter (·.input.name = k.right)) fun b => do
    let tree ← need (c.constraints.lookup index) "contract" s!"constraint {index} has no entry"
    ensure ([a, b].all fun r => r.input.type.kind.ordered && !r.input.type.optional) "types"
      "a constraint is not on numbers"
    every tree.toList fun tree => every k.op.opposites fun op => c.model.refutes
      { box := (a.var, a.admittedNumbers) :: (b.var, b.admittedNumbers) :: c.always, facts := op.facts a.form b.form }
        tree

def Certificate.checkContracts (cert : Certificate) : Check Unit := do
  every cert.inputs fun d => ensure (d.shape.all fun shape => cert.contracts.any (·.shape = shape))
    "contract" s!"the shape of {d.name} has no entry"
  every cert.contracts fun c => within c.shape do
    ensure (cert.inputs.all fun d => d.shape ≠ some c.shape || c.readings.any (·.input = d))
      "contract" "an input has no entry"
    every c.readings (·.check c)
    every cert.constraints.zipIdx fun (k, index) => c.checkConstraint k index

end Rulec
