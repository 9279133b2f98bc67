import Rulec.Spec.Items

/-! Linear forms over integer variables, and facts in normal form. -/

namespace Rulec

abbrev Assignment := String → Int

/-- The largest rational that divides them all, or 1 if all are 0. Its users check what they need of it. -/
def gcdOf (numbers : List Rat) : Rat :=
  let gcd := numbers.foldl (fun g q => mkRat (g.num.gcd q.num) (g.den.lcm q.den)) (0 : Rat)
  if gcd = 0 then 1 else gcd

structure Form where
  terms : List (String × Rat) := []
  constant : Rat := 0
  deriving DecidableEq

namespace Form

def sum (σ : Assignment) : List (String × Rat) → Rat
  | [] => 0
  | (x, c) :: rest => c * σ x + sum σ rest

def eval (f : Form) (σ : Assignment) : Rat := sum σ f.terms + f.constant

def const (q : Rat) : Form := { constant := q }

def var (x : String) (step : Rat := 1) : Form := { terms := [(x, step)] }

def insert (x : String) (c : Rat) : List (String × Rat) → List (String × Rat)
  | [] => if c = 0 then [] else [(x, c)]
  | (y, d) :: rest =>
    if x = y then (if c + d = 0 then rest else (y, c + d) :: rest) else (y, d) :: insert x c rest

/-- `f + k × g`, with like terms joined and zero terms dropped. -/
def addScaled (f : Form) (k : Rat) (g : Form) : Form :=
  ⟨g.terms.foldr (fun term => insert term.1 (k * term.2)) f.terms, f.constant + k * g.constant⟩

def scale (k : Rat) (f : Form) : Form := addScaled {} k f

def sub (f g : Form) : Form := f.addScaled (-1) g

def step (f : Form) : Rat := gcdOf (f.constant :: f.terms.map (·.2))

/-- Every value of the form is a multiple of `step`. -/
def onStep (f : Form) (step : Rat) : Bool := isMultiple f.constant step && f.terms.all (isMultiple ·.2 step)

/-- The normal form of `f ≤ 0`, or of `f < 0`: it uses that the variables are whole. -/
def tighten (f : Form) (strict : Bool) : Form :=
  if f.terms.isEmpty then const (if f.constant < 0 ∨ (f.constant = 0 ∧ !strict) then 0 else 1)
  else
    let g := scale (gcdOf (f.terms.map (·.2)))⁻¹ f
    if 0 < gcdOf (f.terms.map (·.2)) ∧ g.terms.all (isMultiple ·.2 1) then
      ⟨g.terms, (if strict then g.constant.floor + 1 else g.constant.ceil : Int)⟩
    else {}

end Form

/-- A fact says that its form is at most 0. -/
abbrev Fact := Form

def Facts.Hold (facts : List Fact) (σ : Assignment) : Prop := ∀ f ∈ facts, f.eval σ ≤ 0

def Cmp.facts : Cmp → Form → Form → List Fact
  | .le, a, b => [(a.sub b).tighten false]
  | .lt, a, b => [(a.sub b).tighten true]
  | .ge, a, b => [(b.sub a).tighten false]
  | .gt, a, b => [(b.sub a).tighten true]
  | .eq, a, b => [(a.sub b).tighten false, (b.sub a).tighten false]

/-- One of these holds whenever the comparison does not. -/
def Cmp.opposites : Cmp → List Cmp
  | .le => [.gt] | .lt => [.ge] | .ge => [.lt] | .gt => [.le] | .eq => [.lt, .gt]

end Rulec
