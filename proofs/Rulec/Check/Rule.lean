import Rulec.Check.Definition
import Rulec.Check.RowSet

/-! Checks a rule from its inputs to its outputs, building its model on the way. -/

namespace Rulec

variable [Strings]

/-- Gives each name a variable of which only the domain is known. -/
def Model.declareSlots (m : Model) (slots : List (String × Slot)) : Check Model := do
  every slots fun (x, slot) => ensure (0 < slot.step) "interval" s!"{x} has no step"
  m.declare (slots.map fun (x, slot) => { name := x, domain := slot.domain })

def declSlots (decls : List Decl) : List (String × Slot) := decls.map fun d => (d.name, d.slot)

/-- Some value of the input, which shows that it has one. -/
def Decl.sample (d : Decl) : Value :=
  if d.type.kind.ordered then .num d.low else d.type.values.headD (.text "")

def Decl.check (d : Decl) : Check Unit := within d.name do
  ensure (0 < d.step ∧ d.admits d.sample ∧ isMultiple d.high d.step) "interval" "the range is empty or off its step"
  ensure (Extent.fits ⟨d.low / d.step, d.high / d.step, 1⟩) "int64" "the range does not fit int64"

def Constraint.check (c : Constraint) (scope : Scope) : Check Unit := within "a constraint" do
  checkBound scope [c.left, c.right]
  ensure (c.expr.wellTyped scope ∧ c.op ≠ .eq) "types" s!"{c.left} and {c.right} cannot be ordered"
  ensure (c.expr.fits scope) "int64" "a value may not fit int64"

def Item.title : Item → String
  | .define d => d.name
  | .set s => s.name

def Item.check (ev : Evidence) (slots : Slots) (m : Model) : Item → Check (List (String × Slot) × Model)
  | .define d => d.check ev slots m
  | .set s => s.check ev slots m

def Item.isConstraint : Item → Bool
  | .define d => d.constraint
  | .set _ => false

/-- The items after a constraint run only if it is true. -/
def Item.assume (item : Item) (slots : Slots) (m : Model) : Model :=
  if item.isConstraint then
    m.assume (Cmp.eq.facts (.var item.title) (.const ((slots.get item.title).code (.bool true))))
  else m

def checkItems (slots : Slots) (m : Model) : List (Item × Evidence) → Check (Slots × Model)
  | [] => .ok (slots, m)
  | (item, ev) :: rest => do
    let (bound, m) ← within item.title (item.check ev slots m)
    ensure (bound.all fun (_, slot) => (slot.step.num.natAbs * slot.step.den).log2 < 8192) "limit" "a step is too large"
    let slots := slots.add bound
    checkItems slots (item.assume slots m) rest

/-! ### The walk -/

def Fold.expressions (f : Fold) (outer inner : Scope) : List (Expr × Scope) :=
  f.answers outer inner ++ (f.stored ++ f.keys).map (·, inner)

def Arm.expressions : Arm → List Expr
  | .next | .stop => []
  | .stopWith e | .take _ e => [e]
  | .keepMax e key => [e, key]

/-- The arguments of each `allocate` that is worked out for an element. -/
def Fold.armAllocations (f : Fold) : List (String × String × String) :=
  (f.arms.flatMap (·.2.expressions)).flatMap (·.allocations)

/-- The arguments of each `allocate` in `empty` and `exhausted`. -/
def Fold.endAllocations (f : Fold) : List (String × String × String) := f.empty.allocations ++ f.exhausted.allocations

/-- The model has no variable for `held`, so it is no argument. -/
def checkAllocations (slots : Slots) (m : Model) (ev : Evidence) (first : Nat) (all : List (String × String × String)) :
    Check Unit :=
  every all.zipIdx fun ((t, c, s), k) => do
    ensure ("held" ∉ [t, c, s] ∧ (Expr.allocate t c s).wellTyped slots.scope) "types" "allocate cannot take these names"
    checkAllocation slots m ev (first + k) t c s

def Walk.checkAllocations (outer inner : Slots) (m : Model) (ev : Evidence) : Walk → Check Unit
  | .tallies _ => .ok ()
  | .fold f => within f.name do
    Rulec.checkAllocations inner m ev 1 f.armAllocations
    Rulec.checkAllocations outer m ev (1 + f.armAllocations.length) f.endAllocations

/-- The fold has an `allocate`, and the certificate is from before there were proofs for it. -/
def Certificate.lacksFoldEvidence (c : Certificate) : Bool :=
  match c.walk with
  | .tallies _ => false
  | .fold f => c.foldEvidence.isNone && !(f.armAllocations ++ f.endAllocations).isEmpty

def Tally.check (t : Tally) (inner : Scope) : Check Unit := within t.name do
  let static := t.static inner
  checkBound inner [t.column]
  ensure (t.wellTyped inner) "types" "the column, type or range does not suit a count or sum"
  ensure (static.extent.fits ∧ (t.counted.isSome ∨ (Op.add.extent static.extent (inner.get t.column).extent).fits))
    "int64" "a value may not fit int64"

def Fold.check (f : Fold) (outer inner : Scope) : Check Unit := within f.name do
  let column := inner.get f.column
  checkBound inner [f.column]
  every (f.expressions outer inner) fun (e, scope) => checkBound scope e.reads
  ensure (f.wellTyped outer inner) "types" "types or units do not agree"
  ensure ((f.expressions outer inner).all (fun (e, scope) => e.fits scope)
    ∧ (f.accumulator outer inner).extent.fits ∧ (f.static outer inner).extent.fits
    ∧ f.keys.all fun a => f.keys.all fun b => (Expr.compare .lt a b).fits inner) "int64" "a value may not fit int64"
  ensure (column.type.values.all fun v => !column.possible v || (f.arms.lookup v).isSome) "fold" "a verdict has no arm"

def Walk.check (outer inner : Scope) : Walk → Check Unit
  | .tallies all => every all (·.check inner)
  | .fold f => f.check outer inner

def Walk.slots (outer inner : Slots) : Walk → List (String × Slot)
  | .tallies all => all.map fun t =>
    (t.name, ⟨t.static inner.scope, if t.counted.isSome then 1 else (inner.get t.column).step⟩)
  | .fold f =>
    let static := f.static outer.scope inner.scope
    [(f.name, ⟨static, (static.extent.scale : Rat)⁻¹⟩)]

/-! ### Outputs -/

def Output.roundedName (o : Output) : String := o.name ++ "#out"

def Output.slot (o : Output) (slots : Slots) (grid : Rat) : Slot :=
  ⟨{ type := o.type, extent := (slots.get o.source).static.extent.rounded grid grid.den }, grid⟩

/-- What one unit of an output with this grid is worth when it is sent as an integer. -/
def Ty.wireStep (type : Ty) (grid : Option Rat) : Rat := type.step.getD (if type.kind = .rate then grid.getD 1 else 1)

def Output.wireStep (o : Output) : Rat := o.type.wireStep (o.rounding.map (·.2))

def Output.check (o : Output) (slots : Slots) (m : Model) : Check Model := within o.name do
  checkBound slots.scope [o.source]
  ensure (o.wellTyped slots.scope) "types" "the output does not suit its source or its rounding"
  match o.rounding with
  | none => .ok m
  | some (mode, grid) => do
    let extent := (o.slot slots grid).static.extent
    ensure ((Expr.round mode (.name o.source) grid o.type grid.den).fits slots.scope
      ∧ Extent.fits ⟨extent.low / o.wireStep, extent.high / o.wireStep, 1⟩) "int64" "the output may not fit int64"
    if o.type.optional then .ok m else m.round o.roundedName mode (slots.form o.source) grid (extent.codes grid)

def checkOutputs (slots : Slots) (m : Model) : List Output → Check Model
  | [] => .ok m
  | o :: rest => do checkOutputs slots (← o.check slots m) rest

def ListOutput.check (o : ListOutput) (slots : Slots) : Check Unit := within o.name do
  checkBound slots.scope o.items
  ensure (o.wellTyped slots.scope) "types" "the output does not suit its items or its rounding"
  every o.items fun x => do
    let extent := (slots.get x).static.extent
    let wireStep := o.type.wireStep o.grid
    ensure (extent.fits ∧ Extent.fits ⟨extent.low / wireStep, extent.high / wireStep, 1⟩)
      "int64" "the output may not fit int64"
    every o.grid.toList fun grid =>
      ensure (isMultiple (slots.get x).step grid ∨ (extent.low = 0 ∧ extent.high = 0)) "types" s!"{x} is not rounded"

/-! ### The whole -/

@[macro_inline] def Certificate.inputSlots (c : Certificate) : Slots := Slots.add (fun _ => none) (declSlots c.inputs)

def Certificate.checkInputs (c : Certificate) : Check Model := do
  every (c.inputs ++ c.fields) Decl.check
  every c.constraints (·.check c.inputSlots.scope)
  let m ← Model.declareSlots {} (declSlots c.inputs)
  return m.assume (c.constraints.flatMap fun k => k.op.facts (c.inputSlots.form k.left) (c.inputSlots.form k.right))

/-- Returns the names that the outputs can read, and the model of a whole call. -/
@[nospecialize] def Certificate.checkRule (c : Certificate) : Check (Slots × Model) := do
  let (outer, m) ← checkItems c.inputSlots (← c.checkInputs) (c.items .before)
  let (inner, m) ← checkItems (outer.add (declSlots c.fields)) (← m.declareSlots (declSlots c.fields)) (c.items .each)
  c.walk.check outer.scope inner.scope
  (if c.lacksFoldEvidence then .ok () else c.walk.checkAllocations outer inner m (c.foldEvidence.getD {}))
  let walked := c.walk.slots outer inner
  let (final, m) ← checkItems (outer.add walked) (← m.declareSlots walked) (c.items .after)
  let m ← checkOutputs final m c.outputs
  every c.lists (·.check final)
  every (c.items .each ++ c.items .after) fun (item, _) =>
    ensure (!item.isConstraint) "phase" s!"the constraint {item.title} does not come before the walk"
  return (final, m)

end Rulec
