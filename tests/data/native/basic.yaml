---
header:
  version:         3
  type:            0
  constant-tsc:    true
  nonstop-tsc:     true
  cycle-frequency: 1000000000
records:
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057964775, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', args: [ 7 ], cpu: 0, thread: 28754, process: 28753, kind: function-enter-arg, tsc: 1798284870057969634, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057971908, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057972980, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057974032, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057974944, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057975966, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057976858, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057977819, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057978701, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057979783, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057980705, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057981697, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-tail-exit, tsc: 1798284870057982578, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057983731, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057984592, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057985574, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057986436, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057987437, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-tail-exit, tsc: 1798284870057988299, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057989271, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057990143, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057991004, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057991866, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057992868, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057993739, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28754, process: 28753, kind: function-tail-exit, tsc: 1798284870057994721, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-enter, tsc: 1798284870057995583, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057996575, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057997446, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057998398, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28754, process: 28753, kind: function-exit, tsc: 1798284870057999269, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058119966, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', args: [ 7 ], cpu: 0, thread: 28755, process: 28753, kind: function-enter-arg, tsc: 1798284870058121519, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058123362, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058124344, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058125226, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058126098, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058127069, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058127951, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058128933, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058129825, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058130786, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058131678, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058132560, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-tail-exit, tsc: 1798284870058133461, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058134413, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058135285, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058136277, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058137158, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058138040, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-tail-exit, tsc: 1798284870058138902, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058139903, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058140765, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058141727, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058142589, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058143470, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058144342, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28755, process: 28753, kind: function-tail-exit, tsc: 1798284870058145514, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-enter, tsc: 1798284870058146385, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058147337, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058148219, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058149101, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28755, process: 28753, kind: function-exit, tsc: 1798284870058149972, data: '' }
...
