import Rulec.Check.Model

/-! Evidence trees. Each node replaces the first open branch by its children. -/

namespace Rulec

/-- Takes a factor to `slope` times it, plus `offset`. -/
structure Line where
  (slope offset : Rat)

inductive Node
  | split (x : String) (set : IntSet)
  | cut (form : Form) (bound : Int)
  | cases (x : String) (alternatives : List Nat)
  | product (x : String) (right : Bool)
  | quotient (x : String) (count : Int)
  | root (x : String) (count : Nat)
  | signs (x : String) (left right : Line)
  | empty (x : String)
  | absurd (given path : List (Nat × Rat))
  | earlier (x : String) (row : Nat)
  | covered (row : Nat) (undecided : List (Nat × Nat))

/-- Its nodes in preorder. -/
abbrev Tree := List Node

def Tree.undecided (tree : Tree) : List (Nat × Nat) :=
  tree.flatMap fun | .covered _ pairs => pairs | _ => []

namespace Box

def narrow (x : String) (f : IntSet → IntSet) : Box → Box
  | [] => []
  | (y, s) :: rest => if x = y then (y, f s) :: rest else (y, s) :: narrow x f rest

def restrict (region box : Box) : Box := box.foldl (fun r entry => narrow entry.1 (·.inter entry.2) r) region

def get (region : Box) (x : String) : Check IntSet :=
  need (region.lookup x) "scope" s!"{x} is no variable that can be used here"

/-- The box holds throughout the region. -/
def covers (box region : Box) : Bool := box.all fun entry => (region.lookup entry.1).any (·.subset entry.2)

/-- False if the box holds nowhere in the region. -/
def meets (box region : Box) : Bool := box.all fun entry => (region.lookup entry.1).all (·.meets entry.2)

/-- No point of the region makes these terms add up to less. -/
def least (region : Box) : List (String × Rat) → Check Rat
  | [] => .ok 0
  | (x, c) :: rest => do
    let s ← region.get x
    return c * (if 0 ≤ c then s.least else s.greatest : Int) + (← region.least rest)

/-- The sum of these terms, if the region leaves each variable one value. -/
def fixed (region : Box) : List (String × Rat) → Check Rat
  | [] => .ok 0
  | (x, c) :: rest => do
    let s ← region.get x
    ensure (s.greatest ≤ s.least) "product" s!"{x} has more than one value"
    return c * s.least + (← region.fixed rest)

end Box

structure Branch where
  region : Box
  path : Array Fact
  /-- The rows that may still match. -/
  live : List (Row × Box)

def Branch.assume (b : Branch) (a : Alternative) : Branch :=
  { b with region := b.region.restrict a.box, path := b.path ++ a.facts }

def Branch.narrow (b : Branch) (x : String) (s : IntSet) : Branch :=
  { b with region := b.region.narrow x fun _ => s, live := b.live.filter fun entry => (entry.2.lookup x).all s.meets }

def weigh (fact : Nat → Option Fact) (start : Form) : List (Nat × Rat) → Check Form
  | [] => .ok start
  | (index, weight) :: rest => do
    let f ← need (fact index) "absurd" s!"there is no fact {index} here"
    ensure (0 < weight) "absurd" "a weight is not positive"
    weigh fact (start.addScaled weight f) rest

/-- Whether `Mode.limit` itself rounds to `k`. -/
def Mode.includesLimit (k : Int) : Mode → Bool
  | .halfEven => k % 2 = 0
  | .up | .halfDown => 0 ≤ k
  | .down | .halfUp => k < 0

/-- Where the numbers that round to `k` or less end. -/
def Mode.limit (k : Int) : Mode → Rat
  | .down => if k < 0 then k else k + 1
  | .up => if 0 ≤ k then k else k + 1
  | _ => k + 1 / 2

/-- `x` counts the grid in `a / b`, rounded. The divisor is not positive, or `x` is at most `k`, or it is more. -/
def quotientCases (x : String) (mode : Mode) (a b : Form) (grid : Rat) (k : Int) : List (List Fact) :=
  let limit := b.scale (mode.limit k * grid)
  [Cmp.le.facts b (.const 0) ++ Cmp.eq.facts (.var x) (.const 0),
    Cmp.gt.facts b (.const 0) ++ (if mode.includesLimit k then Cmp.le else .lt).facts a limit
      ++ Cmp.le.facts (.var x) (.const k),
    Cmp.gt.facts b (.const 0) ++ (if mode.includesLimit k then Cmp.gt else .ge).facts a limit
      ++ Cmp.ge.facts (.var x) (.const (k + 1 : Int))]

/-- `x` is the floor of the root of `a`. It is at most `k`, or it is more. -/
def rootCases (x : String) (a : Form) (k : Nat) : List (List Fact) :=
  let square := Form.const (((k + 1) * (k + 1) : Nat) : Int)
  [Cmp.lt.facts a square ++ Cmp.le.facts (.var x) (.const (k : Int)),
    Cmp.ge.facts a square ++ Cmp.ge.facts (.var x) (.const (k + 1 : Int))]

def Line.at (l : Line) (f : Form) : Form := (Form.const l.offset).addScaled l.slope f

/-- `left.at a` times `right.at b`, with `product` in the place of `a` times `b`. -/
def Line.expand (left right : Line) (product a b : Form) : Form :=
  (((Form.const (left.offset * right.offset)).addScaled (left.slope * right.slope) product).addScaled
    (left.slope * right.offset) a).addScaled (left.offset * right.slope) b

/-- One of the two factors is negative, or their product is not. -/
def productSigns (left right : Line) (product a b : Form) : List (List Fact) :=
  [Cmp.lt.facts (left.at a) (.const 0), Cmp.lt.facts (right.at b) (.const 0),
    Cmp.ge.facts (left.expand right product a b) (.const 0)]

/-- The same for the factors `x` and `b`, where `x` counts the grid in `a / b`, rounded. If `b` is positive, their
product is less than `b` away from `a / grid`. -/
def quotientSigns (left right : Line) (x : String) (a b : Form) (grid : Rat) : List (List Fact) :=
  let beyond := (a.scale grid⁻¹).addScaled (if 0 < left.slope * right.slope then 1 else -1) b
  [Cmp.le.facts b (.const 0) ++ Cmp.eq.facts (.var x) (.const 0),
    Cmp.lt.facts (left.at (.var x)) (.const 0), Cmp.lt.facts (right.at b) (.const 0),
    Cmp.gt.facts (left.expand right beyond (.var x) b) (.const 0)]

def Variable.signs (v : Variable) (left right : Line) : Check (List (List Fact)) :=
  match v.product, v.quotient with
  | some (product, a, b), _ => .ok (productSigns left right product a b)
  | none, some (_, a, b, grid) => do
    ensure (left.slope * right.slope ≠ 0) "tree" "a slope of a quotient's signs is 0"
    return quotientSigns left right v.name a b grid
  | none, none => fail "scope" s!"{v.name} is no product or quotient"

/-- What a `covered` leaf must show. -/
abbrev Leaf := Branch → Nat → List (Nat × Nat) → Check Unit

def Node.children (m : Model) (leaf : Leaf) (b : Branch) : Node → Check (List Branch)
  | .split x set => do
    let s ← b.region.get x
    return [b.narrow x (s.inter set), b.narrow x (s.diff set)]
  | .cut form bound => do
    ensure (form.onStep 1) "tree" "a cut's coefficients are not whole"
    every form.terms fun term => discard (b.region.get term.1)
    return [b.assume { facts := Cmp.le.facts form (.const bound) },
      b.assume { facts := Cmp.ge.facts form (.const (bound + 1 : Int)) }]
  | .cases x listed => do
    let all ← need (← m.find x).choice "cases" s!"{x} has no choice"
    ensure (listed.all (· < all.size)) "cases" s!"{x} has no such alternative"
    ensure (all.toList.zipIdx.all fun (a, i) => !a.box.meets b.region || i ∈ listed)
      "cases" s!"an alternative of {x} that can hold is left out"
    return listed.filterMap fun i => all[i]?.map b.assume
  | .product x right => do
    let (p, l, r) ← need (← m.find x).product "product" s!"{x} is not a product"
    let known := if right then r else l
    let value ← b.region.fixed known.terms
    return [b.assume { facts := Cmp.eq.facts p ((if right then l else r).scale (value + known.constant)) }]
  | .quotient x count => do
    let (mode, dividend, divisor, grid) ← need (← m.find x).quotient "scope" s!"{x} is not a quotient"
    return (quotientCases x mode dividend divisor grid count).map fun facts => b.assume { facts }
  | .root x count => do
    let operand ← need (← m.find x).root "scope" s!"{x} is not a root"
    return (rootCases x operand count).map fun facts => b.assume { facts }
  | .signs x left right => do
    return (← (← m.find x).signs left right).map fun facts => b.assume { facts }
  | .empty x => do
    ensure (← b.region.get x).isEmpty "empty" s!"{x} still has a value"
    return []
  | .absurd given path => do
    let sum ← weigh (b.path[·]?) (← weigh (m.givens[·]?) {} given) path
    let least ← b.region.least sum.terms
    ensure (0 < least + sum.constant ∨ b.region.any (·.2.isEmpty)) "absurd" "the weighted sum can hold"
    return []
  | .earlier x j => do
    let box ← need (← m.find x).rows[j]? "earlier" s!"{x} has no row {j}"
    ensure ((← b.region.get x).runs.all (j < ·.1)) "earlier" s!"{x} need not be above {j}"
    ensure (box.covers b.region) "earlier" s!"row {j} does not hold throughout the region"
    return []
  | .covered row undecided => do
    leaf b row undecided
    return []

def walkTree (m : Model) (leaf : Leaf) : Tree → List Branch → Check Unit
  | [], pending => ensure pending.isEmpty "tree" "the tree ends before its last leaf"
  | _ :: _, [] => fail "tree" "nodes follow the last leaf"
  | node :: rest, b :: pending => do walkTree m leaf rest ((← node.children m leaf b) ++ pending)

def Model.root (m : Model) (live : List (Row × Box)) : Branch :=
  ⟨m.variables.map fun v => (v.name, v.domain), #[], live⟩

/-- No assignment satisfies both the model and `start`. -/
def Model.refutes (m : Model) (start : Alternative) (tree : Tree) : Check Unit :=
  walkTree m (fun _ _ _ => fail "tree" "a refutation has a covered leaf") tree [(m.root []).assume start]

end Rulec
