import Rulec.Check.IntSet

/-! Each operation on sets of integers means what its name says. -/

namespace Rulec.IntSet

variable {s t : IntSet} {n : Int}

theorem mem_def : n ∈ s ↔ ∃ run ∈ s.runs, run.1 ≤ n ∧ n ≤ run.2 := Iff.rfl

@[simp] theorem contains_iff : s.contains n = true ↔ n ∈ s := by simp [contains, mem_def]

@[simp] theorem mem_empty : ¬n ∈ (⟨[]⟩ : IntSet) := by simp [mem_def]

@[simp] theorem mem_range {low high} : n ∈ range low high ↔ low ≤ n ∧ n ≤ high := by
  unfold range; split <;> simp [mem_def]; omega

@[simp] theorem mem_point {k} : n ∈ point k ↔ n = k := by simp [point, mem_def]; omega

theorem mem_flatMap {α} {items : List α} {f : α → List (Int × Int)} :
    n ∈ (⟨items.flatMap f⟩ : IntSet) ↔ ∃ a ∈ items, n ∈ (⟨f a⟩ : IntSet) := by
  simp only [mem_def, List.mem_flatMap]; grind

theorem mem_append {a b} : n ∈ (⟨a ++ b⟩ : IntSet) ↔ n ∈ (⟨a⟩ : IntSet) ∨ n ∈ (⟨b⟩ : IntSet) := by
  simp only [mem_def, List.mem_append]; grind

theorem mem_runs : n ∈ (⟨s.runs⟩ : IntSet) ↔ n ∈ s := Iff.rfl

theorem not_mem_of_isEmpty (h : s.isEmpty = true) : ¬n ∈ s := by
  rintro ⟨run, mem, _⟩
  have := of_decide_eq_true (List.all_eq_true.mp h run mem)
  omega

@[simp] theorem mem_inter : n ∈ s.inter t ↔ n ∈ s ∧ n ∈ t := by
  simp only [inter, mem_flatMap, mem_runs, mem_range]
  exact ⟨fun ⟨a, ha, b, hb, _⟩ => ⟨⟨a, ha, by omega⟩, b, hb, by omega⟩, fun ⟨⟨a, ha, _⟩, b, hb, _⟩ =>
    ⟨a, ha, b, hb, by omega⟩⟩

theorem meets_of_mem : n ∈ s → n ∈ t → s.meets t = true
  | ⟨a, ha, _⟩, ⟨b, hb, _⟩ => List.any_eq_true.mpr ⟨a, ha, List.any_eq_true.mpr ⟨b, hb, decide_eq_true (by omega)⟩⟩

theorem mem_without {b} : n ∈ s.without b ↔ n ∈ s ∧ ¬(b.1 ≤ n ∧ n ≤ b.2) := by
  simp only [without, mem_flatMap, mem_append, mem_runs, mem_range]
  exact ⟨fun ⟨a, ha, _⟩ => ⟨⟨a, ha, by omega⟩, by omega⟩, fun ⟨⟨a, ha, _⟩, _⟩ => ⟨a, ha, by omega⟩⟩

theorem mem_cons {a rest} : n ∈ (⟨a :: rest⟩ : IntSet) ↔ (a.1 ≤ n ∧ n ≤ a.2) ∨ n ∈ (⟨rest⟩ : IntSet) := by
  simp only [mem_def, List.mem_cons, exists_eq_or_imp]

@[simp] theorem mem_diff : n ∈ s.diff t ↔ n ∈ s ∧ ¬n ∈ t := by
  obtain ⟨runs⟩ := t
  induction runs generalizing s with
  | nil => simp [diff]
  | cons b rest ih => rw [diff, List.foldl_cons]; exact ih.trans (by rw [mem_without, mem_cons]; grind)

theorem mem_of_subset (h : s.subset t = true) (mem : n ∈ s) : n ∈ t :=
  Classical.byContradiction fun out => not_mem_of_isEmpty h (mem_diff.mpr ⟨mem, out⟩)

theorem mem_join {runs a} : n ∈ (⟨join runs a⟩ : IntSet) ↔ n ∈ (⟨a :: runs⟩ : IntSet) := by
  unfold join
  split
  · rfl
  · split
    · simp only [mem_cons]; grind
    · rfl

theorem mem_foldl_join {runs start} :
    n ∈ (⟨List.foldl join start runs⟩ : IntSet) ↔ n ∈ (⟨start⟩ : IntSet) ∨ n ∈ (⟨runs⟩ : IntSet) := by
  induction runs generalizing start with
  | nil => simp
  | cons a rest ih => simp only [List.foldl_cons, ih, mem_join, mem_cons]; grind

@[simp] theorem mem_unionOf {sets} : n ∈ unionOf sets ↔ ∃ s ∈ sets, n ∈ s := by
  rw [unionOf]
  split
  · exact mem_flatMap
  rw [mem_foldl_join, or_iff_right mem_empty]
  simp only [mem_def, List.mem_mergeSort, List.mem_flatMap]; grind

theorem least_le : n ∈ s → s.least ≤ n := by
  rintro ⟨run, mem, low, _⟩
  have (runs : List (Int × Int)) (k : Int) : k ≤ n ∨ run ∈ runs → runs.foldl (fun n run => min n run.1) k ≤ n := by
    induction runs generalizing k with
    | nil => simp
    | cons a rest ih => exact fun h => ih _ (by grind)
  exact this _ _ (.inr mem)

theorem le_greatest : n ∈ s → n ≤ s.greatest := by
  rintro ⟨run, mem, _, high⟩
  have (runs : List (Int × Int)) (k : Int) : n ≤ k ∨ run ∈ runs → n ≤ runs.foldl (fun n run => max n run.2) k := by
    induction runs generalizing k with
    | nil => simp
    | cons a rest ih => exact fun h => ih _ (by grind)
  exact this _ _ (.inr mem)

end Rulec.IntSet
