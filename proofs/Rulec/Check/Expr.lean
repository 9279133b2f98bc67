import Rulec.Check.Slot

/-! Expressions as linear forms, with a variable for each operation that is not linear. -/

namespace Rulec

/-! ### Types and int64 -/

def Extent.fits (e : Extent) : Bool := -int64Max ≤ e.low * e.scale && e.high * e.scale ≤ int64Max

/-- What must fit int64 for the outermost operation to be carried out in it. -/
def Expr.needs (scope : Scope) (e : Expr) : List Extent :=
  e.extent scope :: match e with
    | .arith .mul .. => []
    | .arith _ a b | .compare _ a b => [(a.extent scope).hull (b.extent scope)]
    | .round _ a grid _ scale => [(a.extent scope).hull ⟨grid, grid, scale⟩]
    | .allocate t c s =>
      let (total, part) := ((scope.get t).extent, (scope.get c).extent)
      [Op.mul.extent total (part.hull { part with scale := (scope.get s).extent.scale })]
    | .quotient _ a b grid .. =>
      let (a, b) := (a.extent scope, b.extent scope)
      let ratio := quotientRatio a.scale b.scale grid
      [{ a with scale := a.scale * ratio.num.natAbs }, { b with scale := b.scale * ratio.den },
        ⟨1, 1, ratio.num.natAbs⟩, ⟨1, 1, ratio.den⟩]
    | _ => []

def Expr.fits (scope : Scope) (e : Expr) : Bool := e.parts.all fun part => (part.needs scope).all (·.fits)

def Expr.reads (e : Expr) : List String := e.parts.filterMap fun | .name x => some x | _ => none

def Expr.allocations (e : Expr) : List (String × String × String) :=
  e.parts.filterMap fun | .allocate t c s => some (t, c, s) | _ => none

def checkBound (scope : Scope) (names : List String) : Check Unit :=
  every names fun x => ensure (scope x).isSome "names" s!"{x} is read where it is not bound"

/-! ### Variables for operations -/

/-- The choice of `min` (with `op` as `≤`) or `max` (`≥`). -/
def extremeChoice (op : Cmp) (v a b : Form) : List Alternative :=
  { facts := op.facts a b ++ Cmp.eq.facts v a }
    :: op.opposites.map fun other => { facts := other.facts a b ++ Cmp.eq.facts v b }

/-- Bounds on `d`, the growth of the magnitude in grid steps. -/
def Mode.bounds (d : Form) : Mode → List Fact
  | .down => Cmp.gt.facts d (.const (-1)) ++ Cmp.le.facts d (.const 0)
  | .up => Cmp.ge.facts d (.const 0) ++ Cmp.lt.facts d (.const 1)
  | .halfUp => Cmp.gt.facts d (.const (-1 / 2)) ++ Cmp.le.facts d (.const (1 / 2))
  | .halfDown => Cmp.ge.facts d (.const (-1 / 2)) ++ Cmp.lt.facts d (.const (1 / 2))
  | .halfEven => Cmp.ge.facts d (.const (-1 / 2)) ++ Cmp.le.facts d (.const (1 / 2))

/-- The choice of `x`, which is `u` rounded to a whole number. -/
def Mode.choice (mode : Mode) (x : String) (u : Form) : List Alternative :=
  let d := (Form.var x).sub u
  let twice := Form.var (x ++ "/2") 2
  if mode = .halfEven then
    [{ facts := Cmp.eq.facts (.var x) twice ++ mode.bounds d },
      { facts := Cmp.eq.facts (.var x) (twice.sub (.const (-1)))
          ++ (Cmp.gt.facts d (.const (-1 / 2)) ++ Cmp.lt.facts d (.const (1 / 2))) }]
  else
    [{ facts := Cmp.ge.facts u (.const 0) ++ mode.bounds d },
      { facts := Cmp.lt.facts u (.const 0) ++ mode.bounds (u.sub (.var x)) }]

def Model.round (m : Model) (x : String) (mode : Mode) (a : Form) (grid : Rat) (domain : IntSet) : Check Model := do
  let half : Variable := { name := x ++ "/2", domain := .range (domain.least / 2) (domain.greatest / 2) }
  let m ← m.declare (if mode = .halfEven then [half] else [])
  m.declare [{ name := x, domain, choice := (mode.choice x (a.scale grid⁻¹)).toArray }]

/-- `exact` is false if two different values may have one code. -/
def Cmp.choice (op : Cmp) (x : String) (a b : Form) (exact : Bool) : List Alternative :=
  { box := [(x, .point 1)], facts := op.facts a b }
    :: (op.opposites ++ if exact then [] else [Cmp.eq]).map fun (other : Cmp) =>
      { box := [(x, .point 0)], facts := other.facts a b }

/-- `x` is the remainder of `a`, which lies in `extent`. A second variable is the whole part. -/
def Model.remainder (m : Model) (x : String) (a : Form) (extent : Extent) (modulus : Nat) : Check Model := do
  let whole := x ++ "/2"
  let m ← m.declare [{ name := whole, domain := .range (extent.low / modulus).floor (extent.high / modulus).floor }]
  let choice : List Alternative := [{ facts := Cmp.eq.facts a ((Form.var x).addScaled modulus (.var whole)) }]
  m.declare [{ name := x, domain := .range 0 (modulus - 1), choice := choice.toArray }]

variable [Strings]

def Expr.isListed (kind : Kind) : Expr → Bool
  | .literal v .. => v ∈ kind.listed
  | _ => false

def Model.compare (m : Model) (x : String) (kind : Kind) (op : Cmp) (a b : Expr) (fa fb : Form) : Check Model :=
  let exact := kind ≠ .string || a.isListed kind || b.isListed kind
  m.declare [{ name := x, domain := .range 0 1, choice := (op.choice x fa fb exact).toArray }]

/-- A form, the model that has its variables, and how many operations have been given one. -/
structure Built where
  form : Form
  model : Model
  count : Nat

def nodeName (owner : String) (count : Nat) : String := s!"{owner}#{count + 1}"

def Built.extreme (b : Built) (x : String) (extent : Extent) (op : Cmp) (a : Form) : Check Built := do
  let step := gcdOf [a.step, b.form.step]
  ensure (0 < step ∧ a.onStep step ∧ b.form.onStep step) "interval" s!"{x} has no step"
  let choice := (extremeChoice op (.var x step) a b.form).toArray
  return ⟨.var x step, ← b.model.declare [{ name := x, domain := extent.codes step, choice }], b.count + 1⟩

def Built.product (b : Built) (x : String) (extent : Extent) (a : Form) : Check Built := do
  let step := a.step * b.form.step
  ensure (0 < step ∧ a.onStep a.step ∧ b.form.onStep b.form.step) "interval" s!"{x} has no step"
  let product := (Form.var x step, a, b.form)
  return ⟨.var x step, ← b.model.declare [{ name := x, domain := extent.codes step, product }], b.count + 1⟩

/-- Gives `x` the value of one of the forms, each of which comes with what holds when it is chosen. -/
def Built.select (b : Built) (x : String) (static : Static) (arms : List (Alternative × Form)) : Check Built := do
  let slot : Slot := ⟨static, gcdOf (arms.map (·.2.step))⟩
  ensure (0 < slot.step ∧ arms.all (·.2.onStep slot.step)) "interval" s!"{x} has no step"
  let choice := arms.map fun (chosen, form) => { chosen with facts := chosen.facts ++ Cmp.eq.facts (slot.form x) form }
  return ⟨slot.form x, ← b.model.declare [{ name := x, domain := slot.present, choice := choice.toArray }], b.count + 1⟩

/-- `a op b`, where `x` names its variable if it needs one. -/
def Built.arith (b : Built) (x : String) (extent : Extent) (a : Form) : Op → Check Built
  | .add => .ok { b with form := a.addScaled 1 b.form }
  | .sub => .ok { b with form := a.sub b.form }
  | .min => b.extreme x extent .le a
  | .max => b.extreme x extent .ge a
  | .mul =>
    if a.terms = [] then .ok { b with form := b.form.scale a.constant }
    else if b.form.terms = [] then .ok { b with form := a.scale b.form.constant }
    else b.product x extent a

/-- What a form stands for: a number is itself, and any other value is its code. -/
def Kind.amount (k : Kind) (v : Value) : Rat := if k.ordered then v.number else k.code v

def Expr.build (slots : Slots) (owner : String) (e : Expr) (m : Model) (count : Nat) : Check Built :=
  match e with
  | .name x => .ok ⟨slots.form x, m, count⟩
  | .literal v type _ => .ok ⟨.const (type.kind.amount v), m, count⟩
  | .arith op a b => do
    let left ← a.build slots owner m count
    let right ← b.build slots owner left.model left.count
    right.arith (nodeName owner right.count) (e.extent slots.scope) left.form op
  | .divide a c _ => do
    let built ← a.build slots owner m count
    return { built with form := built.form.scale (c : Rat)⁻¹ }
  | .compare op a b => do
    let left ← a.build slots owner m count
    let right ← b.build slots owner left.model left.count
    let x := nodeName owner right.count
    return ⟨.var x, ← right.model.compare x (a.type slots.scope).kind op a b left.form right.form, right.count + 1⟩
  | .round mode a grid .. => do
    let built ← a.build slots owner m count
    let x := nodeName owner built.count
    return ⟨.var x grid, ← built.model.round x mode built.form grid ((e.extent slots.scope).codes grid),
      built.count + 1⟩
  | .allocate .. => do
    let x := nodeName owner count
    return ⟨.var x, ← m.declare [{ name := x, domain := (e.extent slots.scope).codes 1 }], count + 1⟩
  | .remap .. => fail "types" "a remap is an operand"
  | .branch test a b => do
    let test ← test.build slots owner m count
    let yes ← a.build slots owner test.model test.count
    let no ← b.build slots owner yes.model yes.count
    no.select (nodeName owner no.count) (e.static slots.scope)
      [({ facts := Cmp.eq.facts test.form (.const 1) }, yes.form),
        ({ facts := Cmp.eq.facts test.form (.const 0) }, no.form)]
  | .convert a factor _ => do
    let built ← a.build slots owner m count
    return { built with form := built.form.scale factor }
  | .quotient mode a b grid .. => do
    let left ← a.build slots owner m count
    let right ← b.build slots owner left.model left.count
    let x := nodeName owner right.count
    let domain := (e.extent slots.scope).codes grid
    return ⟨.var x grid, ← right.model.declare [{ name := x, domain, quotient := (mode, left.form, right.form, grid) }],
      right.count + 1⟩
  | .remainder a modulus => do
    let built ← a.build slots owner m count
    let x := nodeName owner built.count
    return ⟨.var x, ← built.model.remainder x built.form (a.extent slots.scope) modulus, built.count + 1⟩
  | .root a => do
    let built ← a.build slots owner m count
    let x := nodeName owner built.count
    let domain := (e.extent slots.scope).codes 1
    return ⟨.var x, ← built.model.declare [{ name := x, domain, root := built.form }], built.count + 1⟩
  | .orElse x fallback => do
    let built ← fallback.build slots owner m count
    built.select (nodeName owner built.count) (e.static slots.scope)
      [({ box := [(x, .point ((slots.get x).code .absent))] }, built.form),
        ({ box := [(x, (slots.get x).present)] }, slots.form x)]
  | .rank a _ => a.build slots owner m count

end Rulec
