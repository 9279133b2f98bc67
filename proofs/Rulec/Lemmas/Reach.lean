import Rulec.Check.Reach
import Rulec.Lemmas.Index
import Rulec.Lemmas.RowSet

/-! A row's call fires it, and a dead row never fires. -/

namespace Rulec

variable {c : Certificate} {set : RowSet} {ev : Evidence}

theorem Certificate.answer_sound {call env trace} (ok : c.runner.answer call = .ok (env, trace)) :
    (c.rule.run call).result = .ok env ∧ (c.rule.run call).trace = trace := by
  rw [Runner.answer, show c.runner.indexed.run call = c.rule.run call from Indexed.run_eq ..] at ok; unpack ok
  obtain ⟨_, result, -, rfl, rfl⟩ := ok
  cases is : (c.rule.run call).result <;> simp_all [Except.toOption]

theorem Certificate.mem_sets (item : .set set ∈ c.rule.allItems) : (set, c.evidence (.set set)) ∈ c.sets :=
  List.mem_filterMap.mpr ⟨_, item, rfl⟩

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
  have listed := mem_sets item
  rw [checkReach] at ok; unpack ok
  obtain ⟨length, ok⟩ := ok.2 _ listed
  rw [← List.map_fst_zip (l₂ := (c.evidence (.set set)).reach) (l₁ := set.rows) (Nat.le_of_eq length.symm)] at mem
  obtain ⟨⟨row, reach⟩, paired, rfl⟩ := List.mem_map.mp mem
  cases is : reach.call? with
  | none =>
    exact absurd (mem_rowsWhere.mpr ⟨set, _, row, reach, listed, paired, by simp [is], rfl⟩) offered
  | some call =>
    obtain ⟨⟨env, trace⟩, answer, fires⟩ := ok _ paired call (by simp [is])
    obtain ⟨result, rfl⟩ := answer_sound answer
    exact ⟨call, env, result, fires⟩

theorem Certificate.not_dead {visit : Visit} {id} (ok : c.checkReach c.runner = .ok ()) (fired : visit.fired = some id)
    (decided : ∀ set, visit.item = .set set → ∃ ev, (set, ev) ∈ c.sets ∧ set.Decides ev visit.rows) :
    id ∉ c.deadRows := by
  intro dead
  rw [checkReach] at ok; unpack ok
  obtain ⟨set, ev, row, reach, mem, paired, proved, rfl⟩ := mem_rowsWhere.mp dead
  rw [Visit.fired] at fired
  split at fired <;> simp only [Option.some.injEq, Prod.mk.injEq, reduceCtorEq] at fired
  rename_i other first _ item rows
  obtain ⟨evidence, listed, decides⟩ := decided other item
  cases eq_of_nodup_map ok.1 listed mem fired.1
  exact decides.alive first (by simp [rows]) _ paired proved fired.2

end Rulec
