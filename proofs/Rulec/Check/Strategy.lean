import Rulec.Check.Condition
import Rulec.Check.Finish

/-! Checks that a strategy's call is answered for all the held values of its class. -/

namespace Rulec

def Cut.op (c : Cut) : Cmp := if c.above then .gt else .le

def HeldClass.facts (k : HeldClass) : List Fact := k.cuts.flatMap fun c => c.op.facts c.form (.const c.bound)

/-- The form has no variables but these inputs. -/
def Form.over (f : Form) (decls : List Decl) : Bool := f.terms.all fun term => decls.any (·.name = term.1)

def Decl.isNumber (d : Decl) : Bool := d.type.kind.ordered && !d.type.optional

variable [Strings]

def HeldClass.box (k : HeldClass) (m : Machine) : Box := m.held.map fun d => (d.name, k.codes d)

/-- Knows only the inputs' domains. The rule's model would assume the constraints that are to be proved. -/
def Model.ofInputs (decls : List Decl) : Model :=
  { variables := decls.map fun d => { name := d.name, domain := d.slot.domain } }

namespace Strategy

def fixed (w : Strategy) (rule : Rule) (m : Machine) : List Decl :=
  rule.inputs.filter fun d => d ∉ m.held && (w.formulas.lookup d.name).isNone

def computed (w : Strategy) (rule : Rule) : List (Decl × Form) :=
  rule.inputs.filterMap fun d => (w.formulas.lookup d.name).map (d, ·)

/-- What is known of the inputs that are not held. -/
def choice (w : Strategy) (rule : Rule) (m : Machine) : Alternative where
  box := (w.fixed rule m).map fun d => (d.name, .point (d.slot.code (w.call.inputs d.name)))
  facts := (w.computed rule).flatMap fun (d, f) =>
    Cmp.le.facts (.var d.name) f ++ Cmp.gt.facts (.var d.name) (f.sub (.const 1))

def proof (w : Strategy) (key : String) : Check Tree :=
  need (w.proofs.lookup key) "finish" s!"the proof {key} is missing"

def checkFormula (w : Strategy) (k : HeldClass) (m : Machine) (d : Decl) (f : Form) : Check Unit := do
  ensure (d ∉ m.held ∧ d.isNumber ∧ f.over m.held) "finish" s!"{d.name} cannot have this formula"
  (Model.ofInputs m.held).refutes ⟨k.box m, k.facts ++ Cmp.lt.facts f (.const d.slot.bottom)⟩
    (← w.proof s!"below:{d.name}")
  (Model.ofInputs m.held).refutes ⟨k.box m, k.facts ++ Cmp.ge.facts f (.const (d.slot.top + 1 : Int))⟩
    (← w.proof s!"above:{d.name}")

def checkConstraint (w : Strategy) (k : HeldClass) (rule : Rule) (m : Machine) (c : Constraint) (index : Nat) :
    Check Unit := do
  let side (x : String) := need (rule.inputs.find? fun d => d.name = x && d.isNumber) "names" s!"{x} is no input"
  let (left, right) := (← side c.left, ← side c.right)
  let tree ← w.proof s!"constraint:{index}"
  every c.op.opposites fun op => (Model.ofInputs rule.inputs).refutes
    ⟨k.box m ++ (w.choice rule m).box,
      k.facts ++ (w.choice rule m).facts ++ op.facts (left.slot.form left.name) (right.slot.form right.name)⟩ tree

def checkCondition (w : Strategy) (k : HeldClass) (rule : Rule) (m : Machine) (c : Condition) : Check Unit := do
  c.model.refutes ⟨k.box m ++ (w.choice rule m).box ++ c.broken, k.facts ++ (w.choice rule m).facts⟩
    (← w.proof s!"condition:{c.name}")

/-- The call starts from `state`, and is answered. It has no elements. -/
def checkAnswered (w : Strategy) (k : HeldClass) (rule : Rule) (conditions : List Condition) (m : Machine)
    (state : Value) : Check Unit := do
  ensure (rule.inputs.map (·.name)).Nodup "names" "two inputs have one name"
  ensure (m.input ∈ w.fixed rule m ∧ w.call.inputs m.input.name = state) "finish" "a call is of another state"
  ensure ((w.fixed rule m).all fun d => d.admits (w.call.inputs d.name)) "call" "the call is refused"
  ensure (rule.listsInBounds (fun _ => []) ∧ rule.passes.all Pass.takesEmpty) "call"
    "a call without elements may be refused"
  every (w.computed rule) fun (d, f) => w.checkFormula k m d f
  every rule.constraints.zipIdx fun (c, index) => w.checkConstraint k rule m c index
  every conditions (w.checkCondition k rule m)

end Strategy

end Rulec
