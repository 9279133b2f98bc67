import Std.Data.HashSet
import Rulec.Spec.Run

/-! Runs a rule without trying every row, so that a call for each row of a large table is affordable. -/

namespace Rulec

deriving instance Hashable for Value

inductive Test | atMost (q : Rat) | among (values : Std.HashSet Value) | letter (position : Nat) (last : Char)

def Test.passes : Test → Value → Bool
  | .atMost limit, v => v.number ≤ limit
  | .among values, v => values.contains v
  | .letter position last, v => match v with
    | .text s => s.toList[position]?.all (· ≤ last)
    | _ => true

/-- False if the cell accepts no value for which the test gives `answer`. -/
def Cell.allows (test : Test) (answer : Bool) : Cell → Bool
  | .oneOf values => values.any (test.passes · == answer)
  | .bounds limits => match test with
    | .atMost q => limits.all fun
      | (.ge, k) => !answer || k ≤ q
      | (.gt, k) => !answer || k < q
      | (_, k) => answer || q < k
    | _ => true
  | .startsWith starts => match test with
    | .letter position last => starts.any fun start => start[position]?.all fun c => decide (c ≤ last) == answer
    | _ => true
  | _ => true

def Row.allows (column : String) (test : Test) (answer : Bool) (row : Row) : Bool :=
  (row.cells.lookup column).all (·.allows test answer)

inductive Index | leaf (rows : List Row) | node (column : String) (test : Test) (yes no : Index)

def Cell.tests : Cell → List Test
  | .oneOf values => .among (.ofList values) :: (values.take 1).map (.atMost ·.number)
  | .bounds limits => limits.map fun (op, k) => .atMost (if op = .ge ∨ op = .lt then k - 1 else k)
  | .startsWith starts => (starts.take 1).flatMap fun start => (start.take 32).zipIdx.map fun (c, i) => .letter i c
  | _ => []

/-- A test that sends a sample of the rows two ways, with few on both sides. Any choice is sound. -/
def chooseTest (rows : List Row) : Option (String × Test) :=
  let all := rows.toArray
  let spread (count : Nat) := (List.range count).filterMap fun i => all[i * all.size / count]?
  let sample := spread 24
  let tests := (spread 4).flatMap fun row => row.cells.flatMap fun (column, cell) => cell.tests.map (column, ·)
  let scored : List (Nat × String × Test) := tests.filterMap fun (column, test) =>
    let cells := sample.map (·.cells.lookup column)
    let (yes, no) := (cells.countP (·.all (·.allows test true)), cells.countP (·.all (·.allows test false)))
    if max yes no < sample.length then some (yes ^ 2 + no ^ 2 + 32 * (yes + no), column, test) else none
  (scored.mergeSort (·.1 ≤ ·.1)).head?.map (·.2)

/-- Tests that are known to part the rows well. Any plan is sound. -/
inductive Plan | unknown | test (column : String) (test : Test) (yes no : Plan)

def Plan.next (rows : List Row) : Plan → Option (String × Test × Plan × Plan)
  | .test column t yes no => if rows.length < 6 then none else some (column, t, yes, no)
  | .unknown =>
    if rows.length < 48 then none else (chooseTest rows).map fun (column, t) => (column, t, .unknown, .unknown)

/-- A row may go to both sides of a test. `room` bounds how many the leaves hold in all. -/
def Index.build : (depth room : Nat) → Plan → List Row → Index
  | 0, _, _, rows => .leaf rows
  | depth + 1, room, plan, rows =>
    match if room < rows.length then none else plan.next rows with
    | none => .leaf rows
    | some (column, test, planYes, planNo) =>
      let yes := rows.filter (·.allows column test true)
      let no := rows.filter (·.allows column test false)
      let share := room * yes.length / (yes.length + no.length)
      .node column test (build depth share planYes yes) (build depth (room - share) planNo no)

def Index.matching (env : Env) : Index → List Row
  | .leaf rows => rows.filter (·.matches env)
  | .node column test yes no => if test.passes (env column) then yes.matching env else no.matching env

/-- Some rows, with a way to find those that match. -/
structure IndexedRows where
  rows : List Row
  plan : Plan
  index : { index // index = Index.build 64 (8 * rows.length) plan rows } := ⟨_, rfl⟩

structure Indexed where
  rule : Rule
  sets : List IndexedRows

/-- A set's rows are the very list that was indexed, so they are found without being compared. -/
def Indexed.matching (i : Indexed) (env : Env) : Item → List Row
  | .define _ => []
  | .set s =>
    match i.sets.find? fun set => @decide _ (withPtrEqDecEq set.rows s.rows fun _ => inferInstance) with
    | some set => set.index.val.matching env
    | none => s.rows.filter (·.matches env)

def Indexed.run (i : Indexed) (call : Call) : Outcome := i.rule.runWith i.matching call

end Rulec
