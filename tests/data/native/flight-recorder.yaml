---
header:
  version:         5
  type:            1
  constant-tsc:    true
  nonstop-tsc:     true
  cycle-frequency: 1000000000
records:
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149505462, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', args: [ 7 ], cpu: 0, thread: 28759, process: 28758, kind: function-enter-arg, tsc: 1798284870149510863, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149511544, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149511905, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149512055, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149512165, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149512275, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149512515, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: custom-event, tsc: 1798284870149512636, data: hello }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149513067, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149513347, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149513457, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149513568, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149513788, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-tail-exit, tsc: 1798284870149513888, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149514058, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149514149, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149514259, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149514359, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149514469, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-tail-exit, tsc: 1798284870149514579, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149514700, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149514800, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149514890, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149515000, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149515100, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149515211, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28759, process: 28758, kind: function-tail-exit, tsc: 1798284870149515321, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-enter, tsc: 1798284870149515421, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149515621, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149515752, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149515842, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28759, process: 28758, kind: function-exit, tsc: 1798284870149515942, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149571747, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', args: [ 7 ], cpu: 0, thread: 28760, process: 28758, kind: function-enter-arg, tsc: 1798284870149577027, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149577508, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149577648, data: '' }
  - { type: 0, func-id: 3, function: 'shop::with_argument(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149577778, data: '' }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149577868, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149577978, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149578089, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: custom-event, tsc: 1798284870149578189, data: hello }
  - { type: 0, func-id: 4, function: 'shop::with_event()', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149578359, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149578459, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149578570, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149578670, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149578780, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-tail-exit, tsc: 1798284870149578880, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149578990, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149579080, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149579171, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149579271, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149579371, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-tail-exit, tsc: 1798284870149579471, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149579571, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149579661, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149579752, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149579842, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149579942, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149580052, data: '' }
  - { type: 0, func-id: 2, function: 'shop::tail_call(int)', cpu: 0, thread: 28760, process: 28758, kind: function-tail-exit, tsc: 1798284870149580153, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-enter, tsc: 1798284870149580253, data: '' }
  - { type: 0, func-id: 1, function: 'shop::price(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149580353, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149580443, data: '' }
  - { type: 0, func-id: 5, function: 'shop::split(int)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149580533, data: '' }
  - { type: 0, func-id: 6, function: 'work(void*)', cpu: 0, thread: 28760, process: 28758, kind: function-exit, tsc: 1798284870149580623, data: '' }
...
