/-! Sets of integers, as unions of runs that include both ends. -/

namespace Rulec

structure IntSet where
  runs : List (Int × Int)
  deriving DecidableEq, Inhabited

namespace IntSet

instance : Membership Int IntSet := ⟨fun s n => ∃ run ∈ s.runs, run.1 ≤ n ∧ n ≤ run.2⟩

def contains (s : IntSet) (n : Int) : Bool := s.runs.any fun run => run.1 ≤ n && n ≤ run.2

def range (low high : Int) : IntSet := ⟨if low ≤ high then [(low, high)] else []⟩

def point (n : Int) : IntSet := ⟨[(n, n)]⟩

def isEmpty (s : IntSet) : Bool := s.runs.all fun run => run.2 < run.1

def inter (s t : IntSet) : IntSet :=
  ⟨s.runs.flatMap fun a => t.runs.flatMap fun b => (range (max a.1 b.1) (min a.2 b.2)).runs⟩

def meets (s t : IntSet) : Bool := s.runs.any fun a => t.runs.any fun b => max a.1 b.1 ≤ min a.2 b.2

def without (s : IntSet) (b : Int × Int) : IntSet :=
  ⟨s.runs.flatMap fun a => (range a.1 (min a.2 (b.1 - 1))).runs ++ (range (max a.1 (b.2 + 1)) a.2).runs⟩

def diff (s t : IntSet) : IntSet := t.runs.foldl without s

def subset (s t : IntSet) : Bool := (s.diff t).isEmpty

def join (runs : List (Int × Int)) (a : Int × Int) : List (Int × Int) :=
  match runs with
  | [] => [a]
  | b :: rest => if a.1 ≤ b.1 ∧ b.1 ≤ a.2 + 1 then (a.1, max a.2 b.2) :: rest else a :: runs

/-- The union. If it is long, neighbouring runs are joined. -/
def unionOf (sets : List IntSet) : IntSet :=
  let all := sets.flatMap runs
  ⟨if all.length ≤ 4 then all else (all.mergeSort fun a b => b.1 ≤ a.1).foldl join []⟩

/-- No member is below this. -/
def least (s : IntSet) : Int := s.runs.foldl (fun n run => min n run.1) (s.runs.headD (0, 0)).1

/-- No member is above this. -/
def greatest (s : IntSet) : Int := s.runs.foldl (fun n run => max n run.2) (s.runs.headD (0, 0)).2

end IntSet

end Rulec
