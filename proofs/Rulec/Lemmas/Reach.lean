import Rulec.Check.Reach
import Rulec.Lemmas.Index
import Rulec.Lemmas.RowSet

/-! A row's call fires it, and a dead row never fires. -/

namespace Rulec

variable {c : Certificate} {set : RowSet} {ev : Evidence}

theorem Certificate.answer_sound {call env trace} (ok : c.runner.answer call = .ok (env, trace)) :
    (c.rule.run call).result = .ok env ∧ (c.rule.run call).trace = trace := by
  rw [Runner.answer, show c.runner.indexed.run call = _ from c.rule.indexed_run call] at ok; unpack ok
  obtain ⟨_, result, -, rfl, rfl⟩ := ok
  cases is : (c.rule.run call).result <;> simp_all [Except.toOption]

theorem Certificate.mem_sets : (set, ev) ∈ c.sets ↔ (.set set, ev) ∈ c.allItems := by
  refine List.mem_filterMap.trans ⟨?_, fun mem => ⟨_, mem, rfl⟩⟩
  rintro ⟨⟨_ | _, _⟩, mem, ⟨⟩⟩
  exact mem

theorem Certificate.has_evidence (item : .set set ∈ c.rule.allItems) : ∃ ev, (.set set, ev) ∈ c.allItems := by
  have items : c.rule.allItems = c.allItems.map (·.1) := by simp [Rule.allItems, allItems, rule]
  obtain ⟨⟨_, ev⟩, listed, rfl⟩ := List.mem_map.mp (items ▸ item)
  exact ⟨ev, listed⟩

theorem Certificate.mem_rowsWhere {test id} : id ∈ c.rowsWhere test ↔
    ∃ set ev row reach, (set, ev) ∈ c.sets ∧ (row, reach) ∈ set.rows.zip ev.reach
        ∧ test reach = true ∧ (set.name, row.index) = id := by
  simp only [rowsWhere, List.mem_flatMap, List.mem_map, List.mem_filter]
  exact ⟨fun ⟨(set, ev), mem, (row, reach), found, is⟩ => ⟨set, ev, row, reach, mem, found.1, found.2, is⟩,
    fun ⟨set, ev, row, reach, mem, found, passes, is⟩ => ⟨(set, ev), mem, (row, reach), ⟨found, passes⟩, is⟩⟩

theorem Certificate.checkReach_sound {row : Row} (ok : c.checkReach c.runner = .ok ())
    (item : .set set ∈ c.rule.allItems)
    (mem : row ∈ set.rows) (offered : (set.name, row.index) ∉ c.rowsWithoutCall) :
    ∃ call answer, (c.rule.run call).result = .ok answer ∧ (set.name, row.index) ∈ (c.rule.run call).trace := by
  obtain ⟨ev, listed⟩ := has_evidence item
  rw [checkReach] at ok; unpack ok
  obtain ⟨length, ok⟩ := ok.2 _ (mem_sets.mpr listed)
  rw [← List.map_fst_zip (l₂ := ev.reach) (l₁ := set.rows) (Nat.le_of_eq length.symm)] at mem
  obtain ⟨⟨row, reach⟩, paired, rfl⟩ := List.mem_map.mp mem
  cases is : reach.call? with
  | none =>
    exact absurd (mem_rowsWhere.mpr ⟨set, ev, row, reach, mem_sets.mpr listed, paired, by simp [is], rfl⟩) offered
  | some call =>
    obtain ⟨⟨env, trace⟩, answer, fires⟩ := ok _ paired call (by simp [is])
    obtain ⟨result, rfl⟩ := answer_sound answer
    exact ⟨call, env, result, fires⟩

theorem Certificate.not_dead {visit : Visit} {id} (ok : c.checkReach c.runner = .ok ()) (fired : visit.fired = some id)
    (decided : ∀ set, visit.item = .set set → ∃ ev, (.set set, ev) ∈ c.allItems ∧ set.Decides ev visit.rows) :
    id ∉ c.deadRows := by
  intro dead
  rw [checkReach] at ok; unpack ok
  obtain ⟨set, ev, row, reach, mem, paired, proved, rfl⟩ := mem_rowsWhere.mp dead
  rw [Visit.fired] at fired
  split at fired <;> simp only [Option.some.injEq, Prod.mk.injEq, reduceCtorEq] at fired
  rename_i other first _ item rows
  obtain ⟨evidence, listed, decides⟩ := decided other item
  cases eq_of_nodup_map ok.1 (mem_sets.mpr listed) mem fired.1
  exact decides.alive first (by simp [rows]) _ paired proved fired.2

end Rulec
